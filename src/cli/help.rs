//! `croupier --help`: the commands, by who comes for them.

use clap::Command;

/// A heading, and its commands. One that has a use of its own there comes with the words for that.
type Group = (
    &'static str,
    &'static [(&'static str, Option<&'static str>)],
);

const GROUPS: [Group; 5] = [
    (
        "For a slow threaded program",
        &[
            (
                "bench -- COMMAND",
                Some("Show where its threads' time goes, and race what could help"),
            ),
            ("exec", None),
        ],
    ),
    (
        "For choosing a primitive",
        &[("bench", None), ("machine", None)],
    ),
    (
        "For a lock-free structure of your own",
        &[("stress", None), ("freeze", None)],
    ),
    (
        "For the two card games",
        &[
            ("ship", None),
            ("storm", None),
            ("duo", None),
            ("duo-tournament", None),
            ("merge", None),
        ],
    ),
    (
        "For everyone",
        &[
            ("report", None),
            ("compare", None),
            ("completions", None),
            ("help", Some("Describe a command")),
        ],
    ),
];

/// clap has one heading for all subcommands, so each group is laid out as a command of its own.
pub(super) fn grouped(whole: Command) -> Command {
    let section = |&(heading, members): &Group| {
        let member = |&(name, about): &(&'static str, Option<&'static str>)| {
            let usual = whole.find_subcommand(name).and_then(Command::get_about);
            Command::new(name).about(
                about
                    .map(Into::into)
                    .or(usual.cloned())
                    .expect("it has one"),
            )
        };
        let mut group = Command::default()
            .subcommand_help_heading(heading)
            .subcommands(members.iter().map(member))
            .disable_help_flag(true)
            .disable_help_subcommand(true)
            .help_template("{all-args}");
        format!("{}\n", group.render_help().ansi())
    };
    let (groups, bold) = (
        String::from_iter(GROUPS.iter().map(section)),
        whole.get_styles().get_header(),
    );
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{groups}{bold}Options:{bold:#}\n{{options}}{{after-help}}"
    );
    whole.help_template(template)
}
