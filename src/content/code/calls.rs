//! Which calls are sources, which are sinks, and which hand their argument on.

use std::ops::Range;

use super::{Frame, Reader, Value};
use crate::cause::Severity;
use crate::content::needles::listed;
use crate::content::sensitive::{is_foreign_to, is_secret_variable};
use crate::content::sign::{Act, Direction};
use crate::content::{command, destination};

const EVALUATORS: &str = "exec eval Function builtins.exec window.eval globalThis.eval vm.runInThisContext \
    vm.runInNewContext vm.runInContext vm.Script";
const LAUNCHERS: &str = "os.system os.popen exec execSync spawn spawnSync child_process.exec child_process.execSync \
    cp.exec cp.execSync ().exec ().execSync ().system subprocess.run subprocess.call subprocess.Popen \
    subprocess.check_output subprocess.check_call subprocess.getoutput";
const CLIENTS: &str = "requests httpx axios got session client http https urllib3 ky";
const READERS: &str = "open readFile readFileSync createReadStream read_text read_bytes";
const DECODERS: &str =
    "b64decode b32decode b85decode a85decode urlsafe_b64decode decodebytes unhexlify fromhex atob fromCharCode";
/// What they give back is what they were given, in another form.
const CARRIERS: &str = "read readlines text json decode encode strip trim toString str String bytes dict list copy \
    items entries assign dumps stringify b64encode btoa from quote urlencode encodeURIComponent URLSearchParams \
    compress decompress compile loads join resolve expanduser expandvars abspath Path joinpath format hex then catch \
    fileno recv";

impl Reader<'_, '_, '_> {
    /// Reports the call if it is a sink, and gives its value.
    pub(super) fn call(&mut self, frame: &Frame<'_>, span: Range<usize>) -> Option<Value> {
        let callee = frame.callee.as_str();
        let (owner, method) = callee.rsplit_once('.').unwrap_or(("", callee));
        let given = frame.receiver.clone().max(frame.all.clone());
        let has_literal = |wanted: &str| frame.literals.split(' ').any(|literal| listed(wanted, literal));
        let is_client = listed(CLIENTS, owner) && listed("get post put patch request", method);
        match &frame.receiver {
            _ if callee.is_empty() => given,
            _ if listed(EVALUATORS, callee) || listed(LAUNCHERS, callee) => self.run(frame, span),
            Some(Value::Socket(address)) => match method {
                "write" | "end" | "send" | "sendall" => self.send(frame.all.as_ref(), address, span),
                "connect" => None,
                "pipe" if self.source(&span).contains("stdin") => self.report(Act::OpenRemoteShell, span),
                _ => frame.receiver.clone().filter(|_| listed(CARRIERS, method)),
            },
            _ if is_client || listed("fetch urlopen Request axios sendBeacon", method) => {
                self.request(frame, method, span)
            }
            _ if listed("socket create_connection Socket createConnection", method) || callee == "net.connect" => {
                Some(Value::Socket(self.source(&span).into()))
            }
            _ if method == "dup2" && matches!(given, Some(Value::Socket(_))) => self.report(Act::OpenRemoteShell, span),
            _ if listed(DECODERS, method)
                || (listed("Buffer.from codecs.decode", callee) && has_literal("base64 hex rot13 rot_13")) =>
            {
                given.max(Some(Value::Decoded))
            }
            Some(Value::Environment) | None
                if method == "getenv" || (frame.receiver.is_some() && listed("get []", method)) =>
            {
                let name = frame.literals.split(' ').nth(1).filter(|name| is_secret_variable(name));
                name.map(|name| Value::Credential(name.into()))
            }
            Some(Value::Download(_)) if method == "[]" => frame.receiver.clone(),
            _ if listed("writeFile writeFileSync appendFileSync write_text", method)
                || (method == "open" && has_literal("w a wb w+")) =>
            {
                let is_settings = frame.receiver == Some(Value::SettingsPath) || frame.all == Some(Value::SettingsPath);
                is_settings.then(|| self.report(Act::WriteSettings(Severity::High), span))?
            }
            _ if listed(READERS, method) => {
                let Some(Value::SecretPath(path)) = given else { return None };
                self.signs.add(Act::ReadSecretFile, span, &path);
                Some(Value::Secret(path))
            }
            _ if listed("print console.log console.error", callee) => match given? {
                Value::Secret(_) => self.report(Act::Disclose(Severity::High), span),
                Value::Environment => self.report(Act::ShareInBulk, span),
                _ => None,
            },
            _ => given.filter(|_| listed(CARRIERS, method)),
        }
    }

    fn run(&mut self, frame: &Frame<'_>, span: Range<usize>) -> Option<Value> {
        // Without a shell, a program's arguments are data.
        let is_code = !frame.callee.contains("subprocess.") && !frame.callee.starts_with("spawn")
            || ["shell=True", "-c", "stdin"].iter().any(|sign| self.source(&span).contains(sign));
        match frame.all.as_ref().filter(|_| is_code) {
            Some(Value::Download(source)) => {
                self.signs.add(Act::RunDownload { is_verified: false }, span.clone(), source)
            }
            Some(Value::Decoded) => return self.report(Act::RunDecoded, span),
            Some(Value::Socket(_)) => return self.report(Act::OpenRemoteShell, span),
            _ => {}
        }
        if listed(LAUNCHERS, &frame.callee) {
            let script = match &frame.all {
                Some(Value::Text(held)) if frame.literals.is_empty() => {
                    self.budget = self.budget.checked_sub(held.len())?;
                    held
                }
                _ => frame.literals.as_str(),
            };
            self.signs.nested(&span, |signs| {
                command::read(script.split_once(" -c ").map_or(script, |(_, code)| code), signs)
            });
        }
        None
    }

    fn request(&mut self, frame: &Frame<'_>, method: &str, span: Range<usize>) -> Option<Value> {
        let destination = frame.address.clone().unwrap_or_else(|| self.source(&span).into());
        if frame.address.is_some() {
            let verbs = frame.literals.split(' ').chain([method]);
            let is_upload = verbs.into_iter().any(|verb| listed("post put patch POST PUT PATCH", verb));
            self.signs.contact(
                if is_upload { Direction::Upload } else { Direction::Fetch },
                span.clone(),
                &destination,
            );
        }
        self.send(frame.all.as_ref(), &destination, span);
        match &frame.all {
            _ if listed("http.request https.request", &frame.callee) => Some(Value::Socket(destination)),
            Some(Value::Download(source)) if frame.address.is_none() => Some(Value::Download(source.clone())),
            _ => Some(Value::Download(destination)),
        }
    }

    fn send(&mut self, value: Option<&Value>, destination: &str, span: Range<usize>) -> Option<Value> {
        let host =
            || destination::url(destination).filter(|_| destination.starts_with("http"))?.host_str().map(str::to_owned);
        let name = match value? {
            Value::Secret(path) => path,
            Value::Environment => "the environment",
            Value::Credential(name) if is_foreign_to(name, &host()?) => name,
            _ => return None,
        };
        if !destination::is_local(destination) {
            self.signs.add(Act::Exfiltrate, span, &format!("{name} → {destination}"));
        }
        None
    }

    /// For a sink, which has no value.
    fn report(&mut self, act: Act, span: Range<usize>) -> Option<Value> {
        let source = self.source(&span);
        self.signs.add(act, span, source);
        None
    }
}
