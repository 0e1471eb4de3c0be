//! The CSV export.

use crate::grouping::distinct;
use crate::report::document::printable;
use serde_json::Value;

/// A spreadsheet keeps 15 digits of a number, which would make another seed of it.
const TOO_MANY_DIGITS: u64 = 10u64.pow(15);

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
        // In many countries a spreadsheet splits on semicolons, whatever the quotes say.
        Some(Value::String(text)) => {
            String::from_iter(printable(text).split_inclusive(';').map(as_text))
        }
        Some(number) if number.as_u64() >= Some(TOO_MANY_DIGITS) => format!("'{number}"),
        Some(other) => other.to_string(),
    }
}

/// A spreadsheet runs a field that starts like a formula, unless an apostrophe marks it as text.
fn as_text(field: &str) -> String {
    let start = field.trim_start_matches(|it: char| it.is_whitespace() || it == '"');
    match start.starts_with(['=', '+', '-', '@']) {
        true => format!("'{field}"),
        false => field.to_owned(),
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

    #[test]
    fn neither_semicolons_nor_long_seeds_change_in_a_spreadsheet() {
        let row = vec![("name", "x;=1+1; \"-2".into()), ("seed", u64::MAX.into())];
        let expected = format!("name,seed\n\"x;'=1+1;' \"\"-2\",'{}\n", u64::MAX);
        assert_eq!(render(&[row]).unwrap(), expected);
    }
}
