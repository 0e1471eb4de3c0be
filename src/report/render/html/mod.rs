//! Documents as one page that needs no network and runs no script.
//!
//! It opens with the first document's answer. Its details, and any other documents, are folded away.

mod heat;
mod palette;
mod svg;

use crate::report::chart::Chart;
use crate::report::document::{Block, Document, printable};
use askama::Template;
use palette::Palette;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    style: &'static str,
    first: &'a Article<'a>,
    others: &'a [Article<'a>],
}

struct Article<'a> {
    document: &'a Document,
    unfolded: Vec<Part<'a>>,
    folds: Vec<(&'a str, Vec<Part<'a>>)>,
}

enum Part<'a> {
    /// Any but a section or a chart.
    Plain(&'a Block),
    /// Captions and SVG, side by side where there is room.
    Figures(Vec<(&'a str, String)>),
}

/// `documents` must not be empty.
pub(crate) fn render(documents: &[Document]) -> anyhow::Result<String> {
    let mut palette = Palette::default();
    let articles = documents.iter().map(|one| article(one, &mut palette));
    let articles = articles.collect::<anyhow::Result<Vec<_>>>()?;
    let page = Page {
        style: include_str!("page.css"),
        first: &articles[0],
        others: &articles[1..],
    }
    .render()?;
    Ok(page.lines().map(|line| printable(line) + "\n").collect())
}

fn article<'a>(document: &'a Document, palette: &mut Palette) -> anyhow::Result<Article<'a>> {
    let (mut unfolded, mut folds) = (Vec::new(), Vec::<(_, Vec<_>)>::new());
    for block in &document.blocks {
        let parts = folds.last_mut().map_or(&mut unfolded, |(_, parts)| parts);
        match block {
            Block::Section(title) | Block::LesserSection(title) => folds.push((*title, Vec::new())),
            Block::Chart(Chart::Bars { title, axis, bars }) => {
                add_figure(parts, title, svg::bars(axis, bars, palette)?);
            }
            Block::Chart(Chart::Plot(plot)) => {
                add_figure(parts, &plot.title, svg::plot(plot, palette)?);
            }
            Block::Chart(Chart::Timeline { seconds, steps }) => {
                let caption = "Threads that were running, and that wanted to";
                add_figure(parts, caption, svg::timeline(*seconds, steps)?);
            }
            _ => parts.push(Part::Plain(block)),
        }
    }
    Ok(Article {
        document,
        unfolded,
        folds,
    })
}

fn add_figure<'a>(parts: &mut Vec<Part<'a>>, caption: &'a str, svg: String) {
    match parts.last_mut() {
        Some(Part::Figures(figures)) => figures.push((caption, svg)),
        _ => parts.push(Part::Figures(vec![(caption, svg)])),
    }
}
