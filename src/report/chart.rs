//! What a chart shows, apart from how it is drawn.

#[derive(Debug)]
pub(crate) enum Chart {
    /// One labelled bar to a row, on a linear axis from zero.
    Bars {
        title: String,
        axis: String,
        bars: Vec<Bar>,
    },
    Plot(Plot),
}

/// Series of points, with time on a logarithmic vertical axis.
#[derive(Debug)]
pub(crate) struct Plot {
    /// Plots on one topic stand together under it.
    pub(crate) topic: &'static str,
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y_title: &'static str,
    /// Whether a line joins each series' points.
    pub(crate) joined: bool,
    pub(crate) series: Vec<Series>,
}

/// A logarithmic horizontal axis.
#[derive(Debug)]
pub(crate) enum Axis {
    /// Nanoseconds.
    Time { title: &'static str },
    Marked {
        title: &'static str,
        marks: Vec<(f64, String)>,
    },
}

/// One backend's points. The name decides the colour.
#[derive(Debug)]
pub(crate) struct Series {
    pub(crate) name: String,
    pub(crate) points: Vec<Point>,
}

#[derive(Debug)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) ns: f64,
    pub(crate) interval: Option<(f64, f64)>,
}

#[derive(Debug)]
pub(crate) struct Bar {
    pub(crate) label: String,
    pub(crate) value: f64,
    pub(crate) interval: Option<(f64, f64)>,
}
