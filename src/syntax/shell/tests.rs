use super::{Command, Joint, RedirectKind, flatten, parse};

fn words(command: &Command) -> String {
    command.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join("·")
}

fn all(text: &str) -> Vec<String> {
    flatten(&parse(text)).into_iter().map(words).collect()
}

#[test]
fn quotes_and_escapes_are_removed() {
    assert_eq!(all(r#"r\m "a b" 'c;d' e\ f "\"$X\n" # gone"#), [r#"rm·a b·c;d·e f·"$X\n"#]);
    assert_eq!(all("curl \\\r\n  -d x\r\nls"), ["curl·-d·x", "ls"]);
    assert_eq!(all("echo it's\nls \"x"), ["echo·it's", "ls·\"x"]);
    assert_eq!(all("npm i <package name> a@${V:?set it}"), ["npm·i·<package name>·a@${V:?set it}"]);
}

#[test]
fn operators_join_and_redirections_do_not() {
    let commands = parse("A=1 a 2>&1 x &> log && b | c || d & (e; f) |\n g");
    let joints: Vec<Joint> = commands.iter().map(|command| command.next).collect();
    use Joint::{And, Background, Or, Pipe, Sequence};
    assert_eq!(joints, [And, Pipe, Or, Background, Sequence, Pipe, Sequence]);
    assert_eq!((words(&commands[0]).as_str(), commands[0].assignments[0].assignment()), ("a·x", Some(("A", "1"))));
    let kinds: Vec<RedirectKind> = commands[0].redirects.iter().map(|redirect| redirect.kind).collect();
    assert_eq!(kinds, [RedirectKind::Duplicate, RedirectKind::Write]);
}

#[test]
fn substitutions_stay_in_their_word_and_are_reachable() {
    assert_eq!(all(r#"a "x$(b "y z" | c)" `d` <(e)"#), [r#"a·x$(b "y z" | c)·`d`·<(e)"#, "b·y z", "c", "d", "e"]);
    assert_eq!(all("a '$(b)' ${X:-$(c)}"), ["a·$(b)·${X:-$(c)}", "c"]);
    let deep = format!("{}rm x{}", "$(".repeat(10_000), ")".repeat(10_000));
    assert!(all(&deep).contains(&"rm·x".to_owned()));
}

#[test]
fn here_documents_are_data() {
    assert_eq!(all("cat <<EOF | sh\nrm x $(id)\nEOF\ncat <<'A'\n$(no)\nA\nls"), ["cat", "id", "sh", "cat", "ls"]);
    assert_eq!(parse("cat <<EOF\nrm x\nEOF\n")[0].redirects[0].target.text, "rm x\n");
}

#[test]
fn keywords_are_dropped_and_mark_what_they_hold() {
    let commands = parse("a\nif b; then c; fi\nfor x in y; do d; done > out\ne");
    let nested: Vec<_> = commands.iter().map(|command| (command.program(), command.is_nested)).collect();
    let expected = [("a", false), ("b", true), ("c", true), ("for", true), ("d", true), ("e", false)];
    assert_eq!(nested, expected.map(|(program, nested)| (Some(program), nested)));
    assert_eq!(commands[4].redirects[0].target.text, "out");
}

#[test]
fn any_text_gives_spans_inside_it() {
    const PIECES: [&str; 24] = [
        "$(", ")", "(", "`", "'", "\"", "\\", "\n", "<<", "<", ">", "&", "|", ";", " ", "a", "é", "${", "}", "#", "2",
        "$", "\r", "fi",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..24)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        for command in flatten(&parse(&text)) {
            assert!(text.get(command.span.clone()).is_some(), "{text:?}");
            assert!(command.every_word().all(|word| text.get(word.span.clone()).is_some()), "{text:?}");
        }
    }
}

#[test]
fn the_elements_of_an_array_are_no_command() {
    assert_eq!(all("a+=(rm \"-rf\"\n $(b)); c"), ["", "b", "c"]);
}
