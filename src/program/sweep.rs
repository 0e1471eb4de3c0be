//! The values that `--parameter` puts in the place of `{NAME}`.

use super::job::{Job, is_name};
use regex::bytes::{Captures, Regex};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::ffi::OsString;
use std::fmt;
use std::os::unix::ffi::OsStringExt;

/// Each takes a dozen runs or more.
const MOST_SETTINGS: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Swept {
    pub(crate) name: String,
    pub(crate) values: Vec<String>,
}

/// A value for each parameter, by its name. With no parameters there is one, which is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setting(pub(crate) Vec<(String, String)>);

/// Every combination, with the last parameter changing fastest.
pub(crate) fn settings(parameters: &[Swept]) -> Result<Vec<Setting>, String> {
    let mut settings = vec![Setting::default()];
    for (index, Swept { name, values }) in parameters.iter().enumerate() {
        if !is_name(name) {
            return Err(format!("{name:?} is no name; use letters, digits and _"));
        } else if parameters[..index].iter().any(|it| it.name == *name) {
            return Err(format!("{name} is given twice"));
        } else if settings.len() * values.len() > MOST_SETTINGS {
            return Err(format!("the values make over {MOST_SETTINGS} combinations"));
        }
        let with = |Setting(earlier): &Setting, value: &String| {
            Setting([earlier, &[(name.clone(), value.clone())][..]].concat())
        };
        let combined = settings
            .iter()
            .flat_map(|it| values.iter().map(move |value| with(it, value)));
        settings = combined.collect();
    }
    Ok(settings)
}

impl Swept {
    pub(crate) fn occurs_in(&self, job: &Job) -> bool {
        let prepare = job.prepare.iter().map(|it| it.display().to_string());
        let placeholder = format!("{{{}}}", self.name);
        prepare
            .chain(job.shown())
            .any(|it| it.contains(&placeholder))
    }
}

impl Setting {
    pub(super) fn applied_to(&self, job: &Job) -> Job {
        let placeholder = Regex::new(r"(?-u)\{(\w+)\}").expect("it is valid");
        let fill = |text: &OsString, written: fn(&str) -> Cow<str>| {
            let value =
                |found: &Captures| match self.0.iter().find(|it| *it.0.as_bytes() == found[1]) {
                    Some((_, value)) => written(value).as_bytes().to_vec(),
                    None => found[0].to_vec(),
                };
            OsString::from_vec(
                placeholder
                    .replace_all(text.as_encoded_bytes(), value)
                    .into(),
            )
        };
        let plain = |text: &OsString| fill(text, |value| value.into());
        let for_shell = |text| {
            fill(text, |value| {
                shlex::try_quote(value).expect("an argument has no NUL")
            })
        };
        Job {
            variables: Vec::from_iter(
                job.variables
                    .iter()
                    .map(|(name, value)| (name.clone(), plain(value))),
            ),
            words: job.words.iter().map(plain).collect(),
            prepare: job.prepare.as_ref().map(for_shell),
        }
    }
}

/// `n=4, mode=fast`.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.0.iter().map(|(name, value)| format!("{name}={value}"));
        f.write_str(&Vec::from_iter(parts).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_text_wherever_it_goes() {
        let setting = Setting(vec![
            ("a".into(), "x; {b}".into()),
            ("b".into(), "2".into()),
        ]);
        let job = Job {
            prepare: Some("rm {a}.{b}".into()),
            .."N={b} run -T{b} {a} {c} {}".parse().unwrap()
        };
        let job = setting.applied_to(&job);
        assert_eq!(job.shown(), ["N=2", "run", "-T2", "x; {b}", "{c}", "{}"]);
        assert_eq!(job.prepare.unwrap(), "rm 'x; {b}'.2");
    }
}
