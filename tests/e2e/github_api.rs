//! The check run and the comment, against a stand-in for GitHub's API on loopback.

use std::collections::VecDeque;
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use reqwest::Url;
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

use crate::reports::{COMMIT, Page, hostile_suite, obeyed_commands, outputs, step};
use crate::support::{Folder, Ran, assert_contains};

const TOKEN: &str = "ghs_hush";
const BOT: &str = "github-actions[bot]";
const HEAD: &str = "2222222222222222222222222222222222222222";
const PASS: &str = "run --expect-serial Ready";
const FAIL: &str = "run --expect-serial never --timeout 50";
const CHECK_RUN: (&str, &str) = ("MOKXI_INPUT_CHECK_RUN", "true");
const COMMENT: (&str, &str) = ("MOKXI_INPUT_COMMENT", "true");

/// A status, headers and a body.
type Answer = (u16, Vec<(&'static str, String)>, Value);

#[derive(Default)]
struct State {
    /// Each as `METHOD URL`.
    requests: Vec<String>,
    /// These go out first.
    refusals: VecDeque<Answer>,
    comments: Vec<Value>,
    check_runs: Vec<Value>,
}

/// A company's own server, whose API is under `/api/v3`.
struct Github {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Github {
    fn start() -> Github {
        let github = Github { server: Server::http("127.0.0.1:0").unwrap().into(), state: Arc::default() };
        let (server, state) = (github.server.clone(), github.state.clone());
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let (status, headers, body) = state.lock().unwrap().answer(&mut request);
                let mut response = Response::from_string(body.to_string()).with_status_code(status);
                headers
                    .into_iter()
                    .for_each(|(name, value)| response.add_header(Header::from_bytes(name, value).unwrap()));
                _ = request.respond(response);
            }
        });
        github
    }

    fn origin(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// A step of run 100, for pull request 7.
    fn command(&self, workspace: &Folder, arguments: &str) -> Command {
        let event = json!({ "pull_request": { "number": 7, "head": { "sha": HEAD } } });
        std::fs::write(workspace.path("event.json"), event.to_string()).unwrap();
        let mut command = step(workspace, arguments);
        command.env("GITHUB_API_URL", self.origin() + "/api/v3").env("GITHUB_EVENT_PATH", workspace.path("event.json"));
        command.envs([("GITHUB_RUN_ID", "100"), ("GITHUB_RUN_ATTEMPT", "1"), ("GITHUB_JOB", "simulate")]);
        command.envs([("MOKXI_INPUT_GITHUB_TOKEN", TOKEN), ("NO_PROXY", "127.0.0.1")]);
        command
    }

    fn run(&self, workspace: &Folder, arguments: &str, variables: &[(&str, &str)]) -> Ran {
        Ran::from(self.command(workspace, arguments).envs(variables.iter().copied())).never_says(TOKEN)
    }

    /// The heading of each comment.
    fn verdicts(&self) -> Vec<String> {
        let heading =
            |comment: &Value| text(&comment["body"]).lines().nth(1).unwrap().rsplit(": ").next().unwrap().into();
        self.state().comments.iter().map(heading).collect()
    }
}

impl Drop for Github {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl State {
    /// Refuses what GitHub documents that it refuses.
    fn answer(&mut self, request: &mut Request) -> Answer {
        self.requests.push(format!("{} {}", request.method(), request.url()));
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let header = |name| request.headers().iter().find(|it| it.field.equiv(name)).map(|it| it.value.to_string());
        if let Some(refusal) = self.refusals.pop_front() {
            return refusal;
        } else if header("authorization") != Some(format!("Bearer {TOKEN}")) || header("user-agent").is_none() {
            return refusal(401, "Bad credentials", &[]);
        }
        let annotations = body["output"]["annotations"].as_array().cloned().unwrap_or_default();
        if annotations.len() > 50
            || annotations.iter().any(|it| text(&it["title"]).len() > 255 || text(&it["path"]).is_empty())
            || text(&body["output"]["summary"]).len() > 65_535
            || text(&body["body"]).len() > 65_536
        {
            return refusal(422, "Validation Failed", &[]);
        }

        let url = Url::parse("http://127.0.0.1").unwrap().join(request.url()).unwrap();
        let query = |name| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
        let route: Vec<_> = url.path().trim_start_matches("/api/v3/repos/octo/lab/").split('/').collect();
        let answer = match (request.method().as_str(), &route[..]) {
            ("POST", ["", "api", "graphql"]) => json!({ "data": { "viewer": { "login": BOT } } }),
            ("GET", ["issues", "7", "comments"]) => {
                let [size, page] = ["per_page", "page"].map(|name| query(name).unwrap().parse::<usize>().unwrap());
                let next = (self.comments.len() > page * size)
                    .then(|| ("link", format!("<http://{}/never>; rel=\"next\"", header("host").unwrap())));
                return (
                    200,
                    Vec::from_iter(next),
                    json!(self.comments.chunks(size).nth(page - 1).unwrap_or_default()),
                );
            }
            ("POST", ["issues", "7", "comments"]) => self.comment(BOT, text(&body["body"])),
            ("PATCH", ["issues", "comments", id]) => {
                self.comments[id.parse::<usize>().unwrap()]["body"] = body["body"].clone();
                json!({})
            }
            ("GET", ["commits", commit, "check-runs"]) => {
                let asked = |run: &&Value| run["head_sha"] == *commit && run["name"] == query("check_name").unwrap();
                json!({ "check_runs": self.check_runs.iter().filter(asked).collect::<Vec<_>>() })
            }
            ("POST", ["check-runs"]) => {
                self.check_runs.push(body);
                json!({ "id": self.check_runs.len() - 1 })
            }
            ("PATCH", ["check-runs", id]) if body["output"]["title"].is_string() => {
                let output = &mut self.check_runs[id.parse::<usize>().unwrap()]["output"];
                output["annotations"].as_array_mut().unwrap().extend(annotations);
                output["summary"] = body["output"]["summary"].clone();
                json!({})
            }
            _ => return refusal(404, "Not Found", &[]),
        };
        (200, Vec::new(), answer)
    }

    fn comment(&mut self, login: &str, body: &str) -> Value {
        self.comments.push_mut(json!({ "id": self.comments.len(), "user": { "login": login }, "body": body })).clone()
    }
}

fn refusal(status: u16, message: &str, headers: &[(&'static str, &str)]) -> Answer {
    (status, headers.iter().map(|&(name, value)| (name, value.into())).collect(), json!({ "message": message }))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[test]
fn nothing_is_sent_unless_it_is_asked_for() {
    let (github, lab) = (Github::start(), Folder::lab());
    github.run(&lab, FAIL, &[]).exits(1);
    github.run(&lab, FAIL, &[(CHECK_RUN.0, "False"), (COMMENT.0, "false")]).exits(1).never_says("::warning");
    github.run(&lab, PASS, &[COMMENT, ("GITHUB_EVENT_PATH", "")]).says("for no pull request").never_says("::warning");
    assert_eq!(github.state().requests, [""; 0]);
}

#[test]
fn a_big_hostile_suite_gets_all_its_annotations_and_stays_text() {
    let (github, (lab, names)) = (Github::start(), hostile_suite());
    for _ in 0..2 {
        github.run(&lab, "test", &[CHECK_RUN, COMMENT]).exits(1).never_says("cannot write");
    }
    let state = github.state();
    let run = &state.check_runs[0];
    let fields = ["name", "head_sha", "status", "conclusion"].map(|field| text(&run[field]));
    assert_eq!(fields, ["Mokxi (simulate)", HEAD, "completed", "failure"]);
    let annotations = run["output"]["annotations"].as_array().unwrap();
    assert_eq!(annotations.iter().map(|annotation| text(&annotation["title"])).collect::<Vec<_>>(), names);
    assert_eq!((text(&annotations[1]["path"]), &annotations[1]["start_line"]), ("mokxi.test.yaml", &json!(6)));
    Page::parse(text(&run["output"]["summary"])).assert_is_tame();

    let [comment] = &state.comments[..] else { panic!("{} comments", state.comments.len()) };
    let page = Page::parse(text(&comment["body"]));
    page.assert_is_tame();
    assert!(page.html.len() == 3 && page.html[0].starts_with("<!-- mokxi "), "{:?}", page.html);
}

#[test]
fn a_check_runs_conclusion_agrees_with_the_exit_code() {
    let (github, lab) = (Github::start(), Folder::lab());
    let runs = [
        (PASS, "success", "1 passed"),
        (&format!("{FAIL} --timeout-exit-code 0"), "neutral", "1 timed out, which is allowed"),
        (&format!("{PASS} --shard 2/2"), "neutral", "this shard has no tests"),
        (&format!("{PASS} --junit wokwi.toml/a"), "failure", "1 passed; reporting failed"),
        ("run --no-such-flag", "failure", "no test was run"),
    ];
    for (arguments, conclusion, title) in runs {
        github.run(&lab, arguments, &[(CHECK_RUN.0, "Firmware"), ("GITHUB_EVENT_PATH", "")]);
        let run = github.state().check_runs.pop().unwrap();
        assert_eq!([&run["conclusion"], &run["output"]["title"], &run["head_sha"]], [conclusion, title, COMMIT]);
        assert_eq!(run["name"], if arguments.contains("shard") { "Firmware (shard 2/2)" } else { "Firmware" });
    }
}

#[test]
fn our_comment_is_found_on_a_later_page_among_copies_of_it() {
    let (github, lab) = (Github::start(), Folder::lab());
    github.run(&lab, FAIL, &[COMMENT]).exits(1);
    let ours = github.state().comments.pop().unwrap();
    let ours = text(&ours["body"]);
    let quoted = format!("> {ours}");
    for (login, body) in [("octocat", ours), ("other[bot]", ours), (BOT, &quoted)].repeat(70) {
        github.state().comment(login, body);
    }
    let others = github.state().comments.clone();
    github.run(&lab, FAIL, &[COMMENT]).says("Commented on");
    github.run(&lab, PASS, &[COMMENT, ("GITHUB_RUN_ID", "101")]).exits(0).says("Updated the comment");
    assert_eq!(github.verdicts()[210..], ["1 passed"]);
    assert_eq!(github.state().comments[..210], others);
}

#[test]
fn each_job_shard_and_step_has_a_comment_of_its_own() {
    let (github, lab) = (Github::start(), Folder::lab());
    let others = [
        ("GITHUB_WORKFLOW", "other"),
        ("GITHUB_JOB", "other"),
        ("GITHUB_ACTION", "__mokxiorg_sim-action_2"),
        ("MOKXI_ACTION_JOB_INDEX", "1"),
        ("MOKXI_INPUT_SHARD", "2/2"),
        ("MOKXI_INPUT_PATH", "other"),
    ];
    for run in ["100", "101"] {
        github.run(&lab, FAIL, &[COMMENT, ("GITHUB_RUN_ID", run)]);
        others.iter().for_each(|&other| _ = github.run(&lab, PASS, &[COMMENT, other, ("GITHUB_RUN_ID", run)]));
        assert_eq!(github.verdicts(), [["1 failed"].as_slice(), &["1 passed"; 6]].concat());
    }
}

#[test]
fn only_a_later_run_or_attempt_replaces_a_failure_with_a_pass() {
    let (github, lab) = (Github::start(), Folder::lab());
    let runs = [
        (PASS, "100", "1", "1 passed", "success"),
        (FAIL, "100", "1", "1 failed", "failure"),
        (PASS, "100", "1", "1 failed", "failure"),
        (PASS, "100", "2", "1 passed", "success"),
        (FAIL, "102", "1", "1 failed", "failure"),
    ];
    for (arguments, run, attempt, verdict, conclusion) in runs {
        github.run(&lab, arguments, &[CHECK_RUN, COMMENT, ("GITHUB_RUN_ID", run), ("GITHUB_RUN_ATTEMPT", attempt)]);
        assert_eq!(github.verdicts(), [verdict]);
        assert_eq!(github.state().check_runs.last().unwrap()["conclusion"], conclusion);
    }
    github.run(&lab, PASS, &[COMMENT, ("GITHUB_RUN_ID", "101")]).says("The comment stays");
    assert_eq!(github.verdicts(), ["1 failed"]);
}

#[test]
fn a_rate_limit_is_waited_out_unless_it_is_long_or_endless() {
    let (github, lab) = (Github::start(), Folder::lab());
    let limit = |status, seconds| refusal(status, "secondary rate limit", &[("retry-after", seconds)]);
    let used_up = |reset| refusal(403, "rate limit", &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", reset)]);
    github.state().refusals.extend([limit(429, "0"), limit(403, "0"), used_up("1")]);
    github.run(&lab, PASS, &[COMMENT]).exits(0).never_says("::warning");
    assert_eq!(github.verdicts(), ["1 passed"]);

    for refusals in [vec![limit(403, "3600")], vec![used_up("99999999999")], vec![limit(429, "0"); 4]] {
        let requests = refusals.len();
        *github.state() = State { refusals: refusals.into(), ..State::default() };
        github.run(&lab, PASS, &[COMMENT]).exits(0).says("its rate limit lasts").never_says("permissions");
        assert_eq!(github.state().requests.len(), requests);
    }
}

#[test]
fn a_refusal_names_the_permission_and_leaves_the_verdict_alone() {
    let (github, lab) = (Github::start(), Folder::lab());
    for (arguments, code, result) in [(PASS, 0, "passed"), (FAIL, 1, "failed")] {
        let message = format!("Not for {TOKEN}\n::error::a ##[group]");
        github.state().refusals.extend([(); 2].map(|()| refusal(403, &message, &[])));
        let ran = github.run(&lab, arguments, &[CHECK_RUN, COMMENT]).exits(code);
        let [check_run, comment] = obeyed_commands(&ran.stdout)[code as usize..] else { panic!("{}", ran.stdout) };
        assert_contains(check_run, "::warning title=mokxi::cannot write the check run: GitHub answered 403");
        assert_contains(check_run, "`checks: write`");
        assert_contains(comment, "`pull-requests: write`");
        assert_eq!(outputs(&lab)["result"], result);
    }
}

#[test]
fn any_other_trouble_is_a_warning_too() {
    let (github, elsewhere, lab) = (Github::start(), Github::start(), Folder::lab());
    let answers = [
        (refusal(500, "Oops", &[]), "500 Internal Server Error (Oops)"),
        (refusal(307, "Moved", &[("location", &elsewhere.origin())]), "307"),
        (refusal(200, "Please log in", &[]), "not what GitHub's API gives"),
    ];
    for (answer, warning) in answers {
        github.state().refusals.push_back(answer);
        github.run(&lab, PASS, &[COMMENT]).exits(0).says("\n::warning ").says(warning);
    }
    assert_eq!(elsewhere.state().requests, [""; 0]);

    let rude = TcpListener::bind("127.0.0.1:0").unwrap();
    let hangs_up = format!("http://{}", rude.local_addr().unwrap());
    thread::spawn(move || rude.accept().map(drop));
    let settings = [
        (("GITHUB_API_URL", &*hangs_up), "cannot reach GitHub"),
        (("GITHUB_API_URL", "nonsense"), "GITHUB_API_URL is not an HTTP address"),
        (("GITHUB_API_URL", ""), "GITHUB_API_URL is not set"),
        (("GITHUB_EVENT_PATH", "wokwi.toml"), "cannot read the event"),
        (("MOKXI_INPUT_GITHUB_TOKEN", ""), "`github-token` is empty"),
        (("MOKXI_INPUT_GITHUB_TOKEN", "ghs_hush\nmore"), "a character that no token has"),
        (("MOKXI_INPUT_GITHUB_TOKEN", "wrong"), "401"),
    ];
    for (variable, warning) in settings {
        github.run(&lab, PASS, &[COMMENT, variable]).exits(0).says("\n::warning ").says(warning);
    }
}

#[test]
fn a_proxy_is_used() {
    let (github, proxy, lab) = (Github::start(), Github::start(), Folder::lab());
    github.run(&lab, PASS, &[COMMENT, ("NO_PROXY", ""), ("HTTP_PROXY", &proxy.origin())]).exits(0);
    assert_eq!((github.state().requests.len(), proxy.verdicts().len()), (0, 1));
}

#[test]
fn a_bad_input_is_a_mistake() {
    let (github, lab) = (Github::start(), Folder::lab());
    github.run(&lab, PASS, &[(COMMENT.0, "always")]).exits(2).says("the input `comment` cannot be `always`");
    for name in ["no", "two\nlines", &"n".repeat(201)] {
        github.run(&lab, PASS, &[(CHECK_RUN.0, name)]).exits(2).says("::error title=mokxi::the input `check-run`");
    }
    assert_eq!((&*outputs(&lab)["result"], github.state().requests.len()), ("error", 0));
}
