//! Grouping that keeps the order of a plan or a record.

/// The items that share a key, in the order in which each key first occurs.
pub(crate) fn grouped_by<T: Copy, K: PartialEq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.iter_mut().rfind(|group| key(group[0]) == key(item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// Each item once, in the order in which it first occurs.
pub(crate) fn distinct<T: Copy + PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let groups = grouped_by(items, |item| item);
    groups.iter().map(|group| group[0]).collect()
}
