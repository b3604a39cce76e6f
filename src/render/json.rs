//! The complete report as JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};

use super::quote;

use crate::syntax::secrets;

pub fn write(report: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    report.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Safe(PrettyFormatter::new())))?;
    writeln!(out)
}

/// Masks secrets, and writes invisible characters as escapes, so that the file is safe to print.
struct Safe(PrettyFormatter<'static>);

macro_rules! delegate {
    ($($method:ident($($argument:ident: $type:ty)?)),*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W, $($argument: $type)?) -> io::Result<()> {
            self.0.$method(out, $($argument)?)
        }
    )*};
}

impl Formatter for Safe {
    delegate!(
        begin_array(),
        end_array(),
        begin_array_value(first: bool),
        end_array_value(),
        begin_object(),
        end_object(),
        begin_object_key(first: bool),
        begin_object_value(),
        end_object_value()
    );

    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let mut fragment = secrets::mask(fragment);
        if fragment.contains('#') {
            fragment = fragment.replace(quote::LOG_COMMAND, "##\\u005b").into();
        }
        if fragment.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|c| match quote::is_unsafe(c) {
            true => c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}")),
            false => write!(out, "{c}"),
        })
    }
}
