//! What a diagram can say about a part, and its checked values.

use std::collections::BTreeMap;

use crate::{Names, Values};

#[derive(Clone, Copy)]
pub struct Attribute {
    pub names: Names,
    pub values: Values,
    /// As a diagram would spell it. Empty if there is none.
    pub default: &'static str,
    pub meaning: &'static str,
    pub is_live: bool,
    /// Whether a number outside its range warns and counts as the nearest end. Wokwi runs such diagrams.
    pub saturates: bool,
    /// For text in a form of its own. Any other warns, and the default counts.
    pub is_well_formed: fn(&str) -> bool,
}

impl Attribute {
    pub const fn new(names: Names, values: Values, default: &'static str, meaning: &'static str) -> Attribute {
        Attribute { names, values, default, meaning, is_live: false, saturates: false, is_well_formed: |_| true }
    }

    /// One that can change while running: it is a control too, and the diagram gives its start value.
    pub const fn live(names: Names, values: Values, default: &'static str, meaning: &'static str) -> Attribute {
        Attribute { is_live: true, saturates: true, ..Attribute::new(names, values, default, meaning) }
    }

    pub const fn saturating(self) -> Attribute {
        Attribute { saturates: true, ..self }
    }

    pub const fn formed(self, is_well_formed: fn(&str) -> bool) -> Attribute {
        Attribute { is_well_formed, ..self }
    }

    /// Its value among a diagram's attributes, as text in one spelling and as a number. An empty one is unset.
    fn read(
        &self,
        given: &BTreeMap<String, String>,
        warnings: &mut Vec<String>,
    ) -> Result<(String, Option<f64>), String> {
        let found =
            self.names.iter().find_map(|&name| Some((name, given.get(name)?.trim())).filter(|it| !it.1.is_empty()));
        let (name, text) = found.unwrap_or((self.names[0], self.default));
        if found.is_some() && !(self.is_well_formed)(text) {
            warnings.push(format!("its attribute `{name}` cannot be `{text}`, so the default counts"));
            return Ok((self.default.to_owned(), None));
        }
        if text.is_empty() || self.values == Values::Text {
            return Ok((text.to_owned(), None));
        }
        // Wokwi takes any other text in a flag for a yes.
        let number = self.values.parse(text).or((self.values == Values::Flag).then_some(1.0));
        let problem = || format!("its attribute `{name}` takes {}, not `{text}`", self.values);
        let number = match (number, self.values.nearest(text).filter(|_| self.saturates)) {
            (Some(number), _) => number,
            (None, Some(nearest)) => {
                warnings.push(format!("{}, so it is {nearest}", problem()));
                nearest
            }
            (None, None) => return Err(problem()),
        };
        Ok(match self.values {
            Values::Choice(choices) => (choices[number as usize].to_owned(), Some(number)),
            _ => (number.to_string(), Some(number)),
        })
    }
}

/// One part's attributes, checked and with their defaults. Asking for one that is not declared panics.
pub struct Attributes {
    values: BTreeMap<&'static str, (String, Option<f64>)>,
    pub warnings: Vec<String>,
}

impl Attributes {
    pub fn read(declared: &[Attribute], given: &BTreeMap<String, String>) -> Result<Attributes, String> {
        let mut warnings = Vec::new();
        let values = declared.iter().map(|it| Ok((it.names[0], it.read(given, &mut warnings)?)));
        Ok(Attributes { values: values.collect::<Result<_, String>>()?, warnings })
    }

    fn get(&self, name: &str) -> &(String, Option<f64>) {
        self.values.get(name).unwrap_or_else(|| panic!("the part declares no attribute `{name}`"))
    }

    /// Text, or a choice in its declared spelling.
    pub fn text(&self, name: &str) -> &str {
        &self.get(name).0
    }

    /// A number, or a choice's index.
    pub fn number(&self, name: &str) -> f64 {
        self.optional_number(name).unwrap_or_else(|| panic!("the attribute `{name}` has no default number"))
    }

    /// A number that has no default.
    pub fn optional_number(&self, name: &str) -> Option<f64> {
        self.get(name).1
    }

    pub fn flag(&self, name: &str) -> bool {
        self.number(name) != 0.0
    }
}
