//! Rows of plain text under a header.

#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
    /// How many of the first columns hold names. The rest hold figures, aligned to the right.
    pub(crate) name_columns: usize,
    /// The headers of the columns that a narrow terminal may drop, the least useful first.
    pub(crate) lesser: Vec<String>,
}

impl Table {
    /// A table whose first column holds names.
    pub(crate) fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
            name_columns: 1,
            lesser: Vec::new(),
        }
    }

    pub(crate) fn with_lesser(self, lesser: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let lesser = lesser.into_iter().map(Into::into).collect();
        Self { lesser, ..self }
    }
}
