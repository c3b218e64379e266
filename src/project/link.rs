//! Links to projects.

use std::path::Path;

use crate::Diagnostic;

/// A public project on wokwi.com.
#[derive(Debug, PartialEq)]
pub struct WokwiLink<'a> {
    /// Only digits.
    pub id: &'a str,
}

impl<'a> WokwiLink<'a> {
    /// `None` if `path` is no link at all. A link to anywhere else is a mistake.
    pub fn parse(path: &'a Path) -> Result<Option<WokwiLink<'a>>, Diagnostic> {
        let Some(text) = path.to_str().filter(|_| !path.exists()).map(str::trim) else { return Ok(None) };
        let address = text.split_once("://").map_or(text, |(_, address)| address);
        let (host, page) = address.split_once('/').unwrap_or((address, ""));
        let id = page.trim_start_matches("arduino/").strip_prefix("projects/");
        let id = id.and_then(|rest| rest.split(['/', '?', '#']).next());
        match (host.to_lowercase().trim_start_matches("www."), id) {
            ("wokwi.com", Some(id)) if !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit()) => {
                Ok(Some(WokwiLink { id }))
            }
            ("mokxi.com", _) => Err(Diagnostic::new("a project on mokxi.com cannot be fetched")
                .help("download the project's JSON and pass the file")),
            (host, _) if host == "wokwi.com" || text.contains("://") => {
                Err(Diagnostic::new("this link is not to a Wokwi project")
                    .help("pass a link such as https://wokwi.com/projects/123456, or a project's folder or file"))
            }
            _ => Ok(None),
        }
    }

    pub fn page(&self) -> String {
        format!("https://wokwi.com/projects/{}", self.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_read_as_people_paste_it() {
        let parse = |text: &'static str| WokwiLink::parse(Path::new(text));
        for link in [
            "https://wokwi.com/projects/42",
            "http://www.Wokwi.com/projects/42/",
            "wokwi.com/arduino/projects/42?view=diagram",
            " https://wokwi.com/projects/42#top ",
        ] {
            assert_eq!(parse(link).unwrap(), Some(WokwiLink { id: "42" }), "{link}");
        }
        for link in ["https://wokwi.com/projects/new/uno", "wokwi.com/projects/", "https://a.test/wokwi.com/projects/1"]
        {
            assert!(parse(link).is_err(), "{link}");
        }
        assert_eq!(parse("projects/42").unwrap(), None);
    }
}
