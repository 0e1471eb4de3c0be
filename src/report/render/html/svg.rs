//! Drawing charts. `plotters` escapes the text.

use super::palette::Palette;
use crate::report::chart::{Bar, Plot, Point, Scale};
use crate::report::document::printable;
use crate::units::{figure, round_time, time_unit};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::ops::Range;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Narrow, so that the text is still readable when a phone scales it down.
const WIDTH: u32 = 460;
const PLOT_HEIGHT: u32 = 290;
const LINE_HEIGHT: u32 = 22;
const LEGEND_COLUMNS: usize = 4;
const FONT: (&str, u32) = ("sans-serif", 17);
/// The bounds of a logarithmic axis.
const LEAST: f64 = 1e-6;
const MOST: f64 = 1e18;
const GRID: RGBColor = RGBColor(228, 228, 228);

fn canvas(height: u32, draw: impl FnOnce(&Area) -> anyhow::Result<()>) -> anyhow::Result<String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    area.fill(&WHITE)?;
    draw(&area)?;
    area.present()?;
    drop(area);
    Ok(svg)
}

pub(super) fn plot(plot: &Plot, palette: &mut Palette) -> anyhow::Result<String> {
    let points = || plot.series.iter().flat_map(|series| &series.points);
    let ends = |point: &Point| <[f64; 2]>::from(point.interval.unwrap_or((point.y, point.y)));
    let xs = padded(points().map(|point| point.x));
    let ys = padded(points().flat_map(ends));
    let (x_marks, y_marks) = (marks(&plot.x.scale, &xs), marks(&plot.y.scale, &ys));
    let has_intervals = points().any(|point| point.interval.is_some());
    let positions = |marks: &[(f64, String)]| marks.iter().map(|mark| mark.0).collect();
    let label = |marks: &[(f64, String)], at: f64| {
        let mark = marks.iter().find(|mark| mark.0 == at);
        mark.map(|mark| mark.1.clone()).unwrap_or_default()
    };
    let legend_height = plot.series.len().div_ceil(LEGEND_COLUMNS) as u32 * LINE_HEIGHT;
    canvas(PLOT_HEIGHT + legend_height, |area| {
        let (above, legend) = area.split_vertically(PLOT_HEIGHT);
        let mut chart = ChartBuilder::on(&above)
            .margin(8)
            .margin_right(24)
            .x_label_area_size(44)
            .y_label_area_size(76)
            .build_cartesian_2d(
                xs.clone().log_scale().with_key_points(positions(&x_marks)),
                ys.clone().log_scale().with_key_points(positions(&y_marks)),
            )?;
        chart
            .configure_mesh()
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_desc(&plot.x.title)
            .y_desc(&plot.y.title)
            .x_label_formatter(&|&x| label(&x_marks, x))
            .y_label_formatter(&|&y| label(&y_marks, y))
            .draw()?;
        for (index, series) in plot.series.iter().enumerate() {
            let (colour, shape) = palette.style(&series.name);
            // Series stand a little apart, so that their intervals do not hide each other.
            let place = index as f64 / plot.series.len() as f64 - 0.5;
            let spread = if has_intervals { 0.07 } else { 0.0 };
            let apart = (xs.end / xs.start).powf(spread * place);
            if plot.joined {
                let line = series.points.iter().map(|point| (point.x * apart, point.y));
                chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
            }
            for point in &series.points {
                let (x, y) = (point.x * apart, point.y);
                if let Some((low, high)) = point.interval {
                    let bar = ErrorBar::new_vertical(x, low, y, high, colour, 8);
                    chart.plotting_area().draw(&bar)?;
                }
                marker(area, chart.backend_coord(&(x, y)), colour, shape)?;
            }
            let x =
                14 + (index % LEGEND_COLUMNS) as i32 * (WIDTH as i32 - 14) / LEGEND_COLUMNS as i32;
            let y = ((index / LEGEND_COLUMNS) as u32 * LINE_HEIGHT + LINE_HEIGHT / 2) as i32;
            marker(&legend, (x, y), colour, shape)?;
            let name = shortened(&series.name, 13);
            legend.draw_text(&name, &text_from(HPos::Left), (x + 10, y))?;
        }
        Ok(())
    })
}

pub(super) fn bars(axis: &str, bars: &[Bar], palette: &Palette) -> anyhow::Result<String> {
    const LABEL_WIDTH: u32 = 130;
    let reach = |bar: &Bar| bar.interval.map_or(bar.value, |(_, high)| high);
    let most = bars.iter().map(reach).fold(1e-3, f64::max).min(MOST) * 1.25;
    canvas(bars.len() as u32 * (LINE_HEIGHT + 6) + 60, |area| {
        let mut chart = ChartBuilder::on(area)
            .margin(8)
            .margin_left(LABEL_WIDTH)
            .margin_right(24)
            .x_label_area_size(44)
            .build_cartesian_2d(0.0..most, bars.len().max(1) as f64..0.0)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_labels(6)
            .x_label_formatter(&|&x| (x as f32).to_string())
            .x_desc(axis)
            .draw()?;
        for (row, bar) in bars.iter().enumerate() {
            let middle = row as f64 + 0.5;
            let corners = [(0.0, middle - 0.35), (bar.value, middle + 0.35)];
            let rectangle = Rectangle::new(corners, palette.bar(&bar.label).filled());
            chart.plotting_area().draw(&rectangle)?;
            if let Some((low, high)) = bar.interval {
                let whisker = ErrorBar::new_horizontal(middle, low, bar.value, high, BLACK, 8);
                chart.plotting_area().draw(&whisker)?;
            }
            let (x, y) = chart.backend_coord(&(reach(bar), middle));
            area.draw_text(&figure(bar.value), &text_from(HPos::Left), (x + 6, y))?;
            let (x, y) = chart.backend_coord(&(0.0, middle));
            let label = shortened(&bar.label, 16);
            area.draw_text(&label, &text_from(HPos::Right), (x - 8, y))?;
        }
        Ok(())
    })
}

pub(super) fn timeline(seconds: f64, steps: &[(f64, f64)]) -> anyhow::Result<String> {
    const HEIGHT: u32 = 220;
    let most = steps
        .iter()
        .map(|it| it.1)
        .fold(1.0, f64::max)
        .min(MOST)
        .ceil();
    let (scale, unit) = time_unit(1e9 * seconds);
    let length = 1e9 * seconds / scale;
    let kinds = [
        ("waiting for a core", RGBColor(0xe6, 0x9f, 0)),
        ("running", RGBColor(0, 0x72, 0xb2)),
    ];
    canvas(HEIGHT + LINE_HEIGHT, |area| {
        let (above, legend) = area.split_vertically(HEIGHT);
        let mut chart = ChartBuilder::on(&above)
            .margin(8)
            .margin_right(24)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d(0.0..length, 0.0..most)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_labels(6)
            .y_labels(5)
            .x_label_formatter(&|&x| (x as f32).to_string())
            .y_label_formatter(&|&y| (y as f32).to_string())
            .x_desc(format!("{unit} into the run"))
            .y_desc("threads")
            .draw()?;
        // The running are drawn over the wanting, which leaves those that wait.
        for (layer, (name, colour)) in kinds.into_iter().enumerate() {
            let corners = steps
                .iter()
                .enumerate()
                .flat_map(|(index, &(running, wanting))| {
                    [index, index + 1].map(|it| {
                        (
                            length * it as f64 / steps.len() as f64,
                            [wanting, running][layer],
                        )
                    })
                });
            let outline = Vec::from_iter(corners.chain([(length, 0.0), (0.0, 0.0)]));
            chart
                .plotting_area()
                .draw(&Polygon::new(outline, colour.filled()))?;
            let (x, y) = (200 - 130 * layer as i32, LINE_HEIGHT as i32 / 2);
            marker(&legend, (x, y), colour, 1)?;
            legend.draw_text(name, &text_from(HPos::Left), (x + 10, y))?;
        }
        Ok(())
    })
}

/// Shapes differ as well as colours, for print and for more series than there are colours.
fn marker(area: &Area, (x, y): (i32, i32), colour: RGBColor, shape: usize) -> anyhow::Result<()> {
    let style = colour.filled();
    Ok(match shape % 3 {
        0 => area.draw(&Circle::new((x, y), 4, style)),
        1 => area.draw(&Rectangle::new([(x - 4, y - 4), (x + 4, y + 4)], style)),
        _ => area.draw(&TriangleMarker::new((x, y), 6, style)),
    }?)
}

fn text_from(side: HPos) -> TextStyle<'static> {
    TextStyle::from(FONT).pos(Pos::new(side, VPos::Center))
}

fn shortened(name: &str, most: usize) -> String {
    match printable(name) {
        name if name.chars().count() <= most => name,
        name => name.chars().take(most - 1).chain(['…']).collect(),
    }
}

/// A range for a logarithmic axis, with room around the values.
fn padded(values: impl Iterator<Item = f64>) -> Range<f64> {
    let values = values.map(|value| value.clamp(LEAST, MOST));
    let (low, high) = values.fold((MOST, LEAST), |(low, high), value| {
        (value.min(low), value.max(high))
    });
    let room = (high / low)
        .powf(0.05)
        .max(if high < 3.0 * low { 1.7 } else { 1.1 });
    low / room..high * room
}

/// Unless they are given, round figures: as many of 1, 2 and 5 in each decade as there is room for.
fn marks(scale: &Scale, range: &Range<f64>) -> Vec<(f64, String)> {
    let steps: &[f64] = match range.end / range.start {
        ..3.0 => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
        ..60.0 => &[1.0, 2.0, 5.0],
        ..1000.0 => &[1.0, 3.0],
        _ => &[1.0],
    };
    let round = (-6..19).flat_map(|decade| steps.iter().map(move |step| step * 10f64.powi(decade)));
    let mut marks: Vec<_> = match scale {
        Scale::Nanoseconds => round.map(|ns| (ns, round_time(ns))).collect(),
        Scale::Ratio => round.map(|x| (x, format!("{}x", x as f32))).collect(),
        Scale::Marked(marks) => marks.clone(),
    };
    marks.retain(|(at, _)| range.contains(at));
    marks
}
