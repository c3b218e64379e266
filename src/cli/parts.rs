//! `mokxi parts`: the parts reference in the terminal.

use mokxi_parts::{PartType, reference};
use mokxi_project::Diagnostic;

pub fn describe(type_name: Option<&str>) -> Result<String, Diagnostic> {
    let Some(name) = type_name else {
        let parts = reference::by_title().into_iter().map(|part| [part.title.into(), part.type_names.join(", ")]);
        return Ok(table(["Part", "In a diagram"], parts));
    };
    let part = PartType::find(name).or_else(|| PartType::find(&format!("wokwi-{name}")));
    let part =
        part.ok_or_else(|| Diagnostic::unknown("part type", name, &PartType::all_type_names().collect::<Vec<_>>()))?;
    let text = format!("{}\n\n{}\n\n{}\n", part.title, part.description, reference::facts(part).join("\n"));
    let rows: Vec<_> = reference::rows(part).into_iter().map(|row| row.map(|cell| cell.replace('`', ""))).collect();
    let rows = if rows.is_empty() { String::new() } else { format!("\n{}", table(reference::HEADING, rows)) };
    Ok(text.replace('`', "") + &rows)
}

pub fn table<const COLUMNS: usize>(
    heading: [&str; COLUMNS],
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> String {
    let rows: Vec<_> = [heading.map(str::to_uppercase)].into_iter().chain(rows).collect();
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
