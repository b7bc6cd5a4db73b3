//! Words and punctuation, and the account of what was expected where parsing got furthest.

use chumsky::extra::SimpleState;
use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::*;

use crate::ast::{Label, Name};
use crate::source::{Form, SourceStatement, is_word_byte};
use crate::{Diagnostic, Span};

/// Most alternatives fail, so errors carry nothing, and `Reading` notes the furthest failure.
pub type Extra<'a> = extra::Full<EmptyErr, SimpleState<Reading<'a>>, ()>;
pub type Rule<'a, T> = Boxed<'a, 'a, &'a [u8], T, Extra<'a>>;
pub type Matched<'a, 'b> = MapExtra<'a, 'b, &'a [u8], Extra<'a>>;
type Input<'a, 'b> = InputRef<'a, 'b, &'a [u8], Extra<'a>>;

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Symbol(&'static str),
    Thing(&'static str),
}

pub struct Reading<'a> {
    statement: &'a SourceStatement,
    form: Form,
    furthest: usize,
    expected: Vec<Expected>,
}

impl<'a> Reading<'a> {
    pub fn new(statement: &'a SourceStatement, form: Form) -> Self {
        Self { statement, form, furthest: 0, expected: Vec::new() }
    }

    pub fn error(&self) -> Diagnostic {
        let text = &self.statement.text;
        if text.get(self.furthest).is_some_and(|byte| !matches!(byte, b' '..=b'~')) {
            let message = "syntax error: this character can stand only in a comment or a character literal";
            return Diagnostic::error(self.statement.span(self.furthest..self.furthest + 1), message);
        }
        let first_word = word_length(text);
        let only_as_assignment = self.expected.contains(&Expected::Symbol("=")) && self.furthest <= first_word + 1;
        if self.furthest == 0 || only_as_assignment {
            return Diagnostic::error(self.statement.whole(), "syntax error: this is not a Fortran statement");
        }
        let describe = |expected: &Expected| match expected {
            Expected::Symbol(symbol) => format!("`{symbol}`"),
            Expected::Thing(thing) => thing.to_string(),
        };
        let mut choices: Vec<String> = self.expected.iter().map(describe).collect();
        let last = choices.pop().unwrap_or_default();
        let expected = if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) };
        let end = text.len().min(self.furthest + word_length(&text[self.furthest..]).max(1));
        Diagnostic::error(self.statement.span(self.furthest..end), format!("syntax error: expected {expected}"))
    }
}

fn fail(input: &mut Input, expected: Expected) -> EmptyErr {
    let position = *input.cursor().inner();
    let reading = input.state();
    if position > reading.furthest {
        reading.furthest = position;
        reading.expected.clear();
    }
    if position == reading.furthest && position > 0 && !reading.expected.contains(&expected) {
        reading.expected.push(expected);
    }
    EmptyErr::default()
}

fn rest<'a>(input: &mut Input<'a, '_>) -> &'a [u8] {
    let cursor = input.cursor();
    input.slice_from(&cursor..)
}

/// Also passes the blank that may follow a word.
fn advance(input: &mut Input, length: usize) {
    let blank = length > 0 && matches!(rest(input)[length - 1..], [last, b' ', ..] if is_word_byte(last));
    (0..length + usize::from(blank)).for_each(|_| input.skip());
}

pub fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| is_word_byte(byte)).count()
}

pub fn digit_count(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

pub fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn span(matched: &mut Matched) -> Span {
    let range = matched.span().into_range();
    matched.state().statement.span(range)
}

/// Takes as many bytes as `measure` finds at the start of the rest. Failing adds nothing to the error.
pub fn scan<'a, T: 'a>(measure: impl Fn(&'a [u8]) -> Option<(usize, T)> + 'a) -> Rule<'a, T> {
    let take = move |input: &mut Input<'a, '_>| {
        let (length, value) = measure(rest(input)).ok_or(EmptyErr::default())?;
        advance(input, length);
        Ok(value)
    };
    custom(take).boxed()
}

/// Takes nothing, and succeeds if the rest of the text passes the test.
pub fn ahead<'a>(test: fn(&[u8]) -> bool) -> Rule<'a, ()> {
    scan(move |text| test(text).then_some((0, ())))
}

/// Always fails, and says what was wanted.
pub fn expected<'a, T: 'a>(thing: &'static str) -> Rule<'a, T> {
    custom(move |input| Err(fail(input, Expected::Thing(thing)))).boxed()
}

pub fn symbol<'a>(symbol: &'static str) -> Rule<'a, ()> {
    let take = move |input: &mut Input<'a, '_>| {
        if !rest(input).starts_with(symbol.as_bytes()) {
            return Err(fail(input, Expected::Symbol(symbol)));
        }
        advance(input, symbol.len());
        Ok(())
    };
    custom(take).boxed()
}

/// Punctuation that could always come next, and so is not worth naming in an error.
pub fn quiet<'a>(symbol: &'static str) -> Rule<'a, ()> {
    scan(move |text| text.starts_with(symbol.as_bytes()).then_some((symbol.len(), ())))
}

/// `=`, but not the start of `==` or `=>`.
pub fn equals<'a>() -> Rule<'a, ()> {
    ahead(|text| !matches!(text, [b'=', b'=' | b'>', ..])).ignore_then(symbol("=")).boxed()
}

/// The blanks in `keyword` are optional. In free form it must not run into another word.
fn keyword_length(text: &[u8], keyword: &str, form: Form) -> Option<usize> {
    let mut length = 0;
    for &byte in keyword.as_bytes() {
        match text.get(length) == Some(&byte) {
            true => length += 1,
            false if byte == b' ' => {}
            false => return None,
        }
    }
    let runs_on = form == Form::Free && text.get(length).is_some_and(|&byte| is_word_byte(byte));
    (!runs_on).then_some(length)
}

pub fn keyword<'a>(keyword: &'static str) -> Rule<'a, ()> {
    let take = move |input: &mut Input<'a, '_>| {
        let length = keyword_length(rest(input), keyword, input.state().form);
        let length = length.ok_or_else(|| fail(input, Expected::Symbol(keyword)))?;
        advance(input, length);
        Ok(())
    };
    custom(take).boxed()
}

/// The first rule that matches after its keyword.
pub fn keyed<'a, T: 'a>(rules: Vec<(&'static str, Rule<'a, T>)>) -> Rule<'a, T> {
    let take = move |input: &mut Input<'a, '_>| {
        let (text, form, start) = (rest(input), input.state().form, input.save());
        for (keyword, rule) in &rules {
            let Some(length) = keyword_length(text, keyword, form) else { continue };
            advance(input, length);
            match input.parse(rule) {
                Ok(value) => return Ok(value),
                Err(_) => input.rewind(start.clone()),
            }
        }
        Err(EmptyErr::default())
    };
    custom(take).boxed()
}

/// `keyed`, where each rule must take all the rest of the statement.
pub fn statements<'a, T: 'a>(rules: Vec<(&'static str, Rule<'a, T>)>) -> Rule<'a, T> {
    keyed(rules.into_iter().map(|(keyword, rule)| (keyword, to_end(rule))).collect())
}

/// One of some keywords, each of which stands for a value.
pub fn words<'a, T: Clone + 'a>(table: &[(&'static str, T)]) -> Rule<'a, T> {
    keyed(table.iter().map(|(keyword, meaning)| (*keyword, just_value(meaning.clone()))).collect())
}

pub fn just_value<'a, T: Clone + 'a>(value: T) -> Rule<'a, T> {
    empty().to(value).boxed()
}

pub fn to_end<'a, T: 'a>(rule: Rule<'a, T>) -> Rule<'a, T> {
    rule.then_ignore(ahead(<[u8]>::is_empty).or(expected("the end of the statement"))).boxed()
}

/// The first rule that takes all the rest of the statement.
pub fn whole<'a, T: 'a>(rules: Vec<Rule<'a, T>>) -> Rule<'a, T> {
    first(rules.into_iter().map(to_end).collect())
}

pub fn first<'a, T: 'a>(rules: Vec<Rule<'a, T>>) -> Rule<'a, T> {
    choice(rules).boxed()
}

pub fn quiet_name<'a>() -> Rule<'a, Name> {
    let word = scan(|text| {
        let length = word_length(text);
        matches!(text.first(), Some(b'a'..=b'z' | b'_')).then(|| (length, &text[..length]))
    });
    word.map_with(|word, matched| Name { text: text_of(word), span: span(matched) }).boxed()
}

pub fn name<'a>() -> Rule<'a, Name> {
    quiet_name().or(expected("a name")).boxed()
}

pub fn names<'a>() -> Rule<'a, Vec<Name>> {
    list(name())
}

pub fn label<'a>() -> Rule<'a, Label> {
    let value = scan(|text| {
        let length = digit_count(text);
        Some((length, text_of(&text[..length]).parse().ok()?))
    });
    value.map_with(|value, matched| Label { value, span: span(matched) }).or(expected("a label")).boxed()
}

/// One or more, with commas between.
pub fn list<'a, T: 'a>(item: Rule<'a, T>) -> Rule<'a, Vec<T>> {
    item.separated_by(symbol(",")).at_least(1).collect().boxed()
}

pub fn optional_list<'a, T: 'a>(item: Rule<'a, T>) -> Rule<'a, Vec<T>> {
    or_default(list(item))
}

/// None or more.
pub fn many<'a, T: 'a>(item: Rule<'a, T>) -> Rule<'a, Vec<T>> {
    item.repeated().collect().boxed()
}

pub fn optional<'a, T: 'a>(rule: Rule<'a, T>) -> Rule<'a, Option<T>> {
    rule.or_not().boxed()
}

pub fn or_default<'a, T: Default + 'a>(rule: Rule<'a, T>) -> Rule<'a, T> {
    rule.or_not().map(Option::unwrap_or_default).boxed()
}

pub fn after<'a, T: 'a>(prefix: Rule<'a, ()>, rule: Rule<'a, T>) -> Rule<'a, T> {
    prefix.ignore_then(rule).boxed()
}

/// `rule`, after punctuation that may be left out.
pub fn after_optional<'a, T: 'a>(prefix: &'static str, rule: Rule<'a, T>) -> Rule<'a, T> {
    after(or_default(quiet(prefix)), rule)
}

pub fn between<'a, T: 'a>(open: &'static str, rule: Rule<'a, T>, close: &'static str) -> Rule<'a, T> {
    rule.delimited_by(symbol(open), symbol(close)).boxed()
}

pub fn parenthesized<'a, T: 'a>(rule: Rule<'a, T>) -> Rule<'a, T> {
    between("(", rule, ")")
}

/// The length of the parenthesized text at the start of `text`.
pub fn group_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let mut quote = None;
    for (index, &byte) in text.iter().enumerate() {
        match (byte, quote) {
            (_, Some(open)) => quote = (byte != open).then_some(open),
            (b'(', _) => depth += 1,
            _ if depth == 0 => return None,
            (b')', _) if depth == 1 => return Some(index + 1),
            (b')', _) => depth -= 1,
            (b'\'' | b'"', _) => quote = Some(byte),
            _ => {}
        }
    }
    None
}

/// Takes as many bytes as `measure` finds, and gives the words in them that could be names.
fn words_within<'a>(measure: fn(&[u8]) -> Option<usize>) -> Rule<'a, Vec<Name>> {
    let take = move |input: &mut Input<'a, '_>| {
        let (text, statement) = (rest(input), input.state().statement);
        let length = measure(text).ok_or(EmptyErr::default())?;
        let mut end = *input.cursor().inner();
        advance(input, length);
        let name = |word: &[u8]| {
            end += word.len();
            let span = statement.span(end - word.len()..end);
            word[0].is_ascii_lowercase().then(|| Name { text: text_of(word), span })
        };
        Ok(text[..length]
            .chunk_by(|&left, &right| is_word_byte(left) && is_word_byte(right))
            .filter_map(name)
            .collect())
    };
    custom(take).boxed()
}

/// Takes the rest of the statement, and gives its words.
pub fn remaining_words<'a>() -> Rule<'a, Vec<Name>> {
    words_within(|text| Some(text.len()))
}

/// Takes parenthesized text, and gives its words.
pub fn group_words<'a>() -> Rule<'a, Vec<Name>> {
    words_within(group_length)
}
