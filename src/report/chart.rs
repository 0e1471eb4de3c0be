//! What a chart shows, apart from how it is drawn.

#[derive(Debug)]
pub(crate) enum Chart {
    /// One labelled bar to a row, on a linear axis from zero.
    Bars {
        title: String,
        axis: String,
        bars: Vec<Bar>,
    },
}

#[derive(Debug)]
pub(crate) struct Bar {
    pub(crate) label: String,
    pub(crate) value: f64,
    pub(crate) interval: Option<(f64, f64)>,
}
