//! Documents as one page that needs no network and runs no script.

mod palette;
mod svg;

use crate::report::chart::Chart;
use crate::report::document::{Block, Document, Table, printable};
use askama::Template;
use palette::Palette;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    style: &'static str,
    sections: Vec<(&'a Document, Vec<Part<'a>>)>,
}

enum Part<'a> {
    Heading(&'a str),
    Text(&'a str),
    Table(&'a Table),
    /// Captions and SVG, side by side where there is room.
    Figures(Vec<(&'a str, String)>),
}

pub(crate) fn render(documents: &[Document]) -> anyhow::Result<String> {
    let mut palette = Palette::default();
    let mut sections = Vec::new();
    for document in documents {
        sections.push((document, parts(document, &mut palette)?));
    }
    let page = Page {
        style: include_str!("page.css"),
        sections,
    }
    .render()?;
    Ok(page.lines().map(|line| printable(line) + "\n").collect())
}

fn parts<'a>(document: &'a Document, palette: &mut Palette) -> anyhow::Result<Vec<Part<'a>>> {
    let (mut parts, mut topic) = (Vec::new(), "");
    for block in &document.blocks {
        match block {
            Block::Heading(text) => parts.push(Part::Heading(text)),
            Block::Text(text) => parts.push(Part::Text(text)),
            Block::Table(table) => parts.push(Part::Table(table)),
            Block::Chart(Chart::Bars { title, axis, bars }) => {
                add_figure(&mut parts, title, svg::bars(axis, bars, palette)?);
            }
            Block::Chart(Chart::Plot(plot)) => {
                if plot.topic != topic {
                    topic = plot.topic;
                    parts.push(Part::Heading(topic));
                }
                add_figure(&mut parts, &plot.title, svg::plot(plot, palette)?);
            }
        }
    }
    Ok(parts)
}

fn add_figure<'a>(parts: &mut Vec<Part<'a>>, caption: &'a str, svg: String) {
    match parts.last_mut() {
        Some(Part::Figures(figures)) => figures.push((caption, svg)),
        _ => parts.push(Part::Figures(vec![(caption, svg)])),
    }
}
