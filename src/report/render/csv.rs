//! The CSV export.

use crate::grouping::distinct;
use serde_json::Value;

/// Named values. Rows may differ in their names: the file has a column for each that occurs.
pub(crate) type Row = Vec<(&'static str, Value)>;

pub(crate) fn render(rows: &[Row]) -> anyhow::Result<String> {
    let columns = distinct(rows.iter().flatten().map(|&(name, _)| name));
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&columns)?;
    for row in rows {
        let value = |column| Some(&row.iter().find(|(name, _)| name == column)?.1);
        writer.write_record(columns.iter().map(|column| field(value(column))))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn field(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => {
            let text = crate::report::document::printable(text);
            // A spreadsheet runs a field that starts like this, unless an apostrophe marks it as text.
            let formula = text.trim_start().starts_with(['=', '+', '-', '@']);
            if formula { format!("'{text}") } else { text }
        }
        Some(other) => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_share_columns_and_names_stay_text() {
        let rows = [
            vec![("name", "=1+1".into()), ("change", (-2.5).into())],
            vec![("name", " @a,\"b\"".into()), ("wins", 3.into())],
        ];
        let text = render(&rows).unwrap();
        assert_eq!(
            text,
            "name,change,wins\n'=1+1,-2.5,\n\"' @a,\"\"b\"\"\",,3\n"
        );
    }
}
