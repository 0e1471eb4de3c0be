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
    /// How many threads ran and how many wanted to, at equal steps through a run.
    Timeline {
        seconds: f64,
        steps: Vec<(f64, f64)>,
    },
}

/// Series of points, on logarithmic axes.
#[derive(Debug)]
pub(crate) struct Plot {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    /// Whether a line joins each series' points.
    pub(crate) joined: bool,
    pub(crate) series: Vec<Series>,
}

#[derive(Debug)]
pub(crate) struct Axis {
    pub(crate) title: String,
    pub(crate) scale: Scale,
}

#[derive(Debug)]
pub(crate) enum Scale {
    Nanoseconds,
    Ratio,
    Marked(Vec<(f64, String)>),
}

impl Scale {
    pub(crate) fn titled(self, title: impl Into<String>) -> Axis {
        Axis {
            title: title.into(),
            scale: self,
        }
    }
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
    pub(crate) y: f64,
    pub(crate) interval: Option<(f64, f64)>,
}

#[derive(Debug)]
pub(crate) struct Bar {
    pub(crate) label: String,
    pub(crate) value: f64,
    pub(crate) interval: Option<(f64, f64)>,
}
