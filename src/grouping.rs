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

/// A stable sort by rising figures. Each type that std sorts takes some 10 kB of code, so all share one.
pub(crate) fn sorted_by<T>(
    items: impl IntoIterator<Item = T>,
    figure: impl Fn(&T) -> f64,
) -> Vec<T> {
    fn order(figures: &[f64]) -> Vec<usize> {
        let mut order = Vec::from_iter(0..figures.len());
        order.sort_by(|&a, &b| figures[a].total_cmp(&figures[b]));
        order
    }
    let (figures, mut items): (Vec<_>, Vec<_>) =
        items.into_iter().map(|it| (figure(&it), Some(it))).unzip();
    order(&figures)
        .into_iter()
        .filter_map(|it| items[it].take())
        .collect()
}
