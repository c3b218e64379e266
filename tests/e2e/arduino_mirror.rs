//! A stand-in for Arduino's servers on loopback, made from Debian's AVR platform and compiler.
#![cfg(target_os = "linux")]

use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fs};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::mirror::{Mirror, Reply};
use crate::support::{Folder, Ran};

pub const PACKAGE_INDEX: &str = "/downloads.arduino.cc/packages/package_index.json";
pub const LIBRARY_INDEX: &str = "/downloads.arduino.cc/libraries/library_index.tar.bz2";
pub const PINNED: &str = mokxi_sim::BOARDS[0].platform.version;

/// Runs a script in a folder, and returns the file `out` that it made.
pub fn made_by(folder: Folder, script: &str) -> Vec<u8> {
    Ran::from(Command::new("bash").args(["-euc", script]).current_dir(folder.path(""))).exits(0);
    fs::read(folder.path("out")).unwrap()
}

/// Sketches see the version as `PLATFORM`.
fn platform(version: &str) -> Vec<u8> {
    let script = format!(
        r#"mkdir avr && cp -R /usr/share/arduino/hardware/arduino/avr/{{*.txt,cores,variants,libraries}} avr
        sed -i 's|^compiler.path=.*|compiler.path={{runtime.tools.avr-gcc.path}}/bin/|; s/^version=.*/version={version}/' \
            avr/platform.txt
        printf '%s\n' 'uno.build.extra_flags=-DPLATFORM="{version}" {{build.greeting}}' \
            'uno.menu.greeting.usual.build.greeting=-DGREETING="hello"' \
            'uno.menu.greeting.short.build.greeting=-DGREETING="hi"' >>avr/boards.txt
        tar -cjf out avr"#
    );
    made_by(Folder::new(), &script)
}

/// Each program is a link to one script, which starts Debian's program of that name.
fn compiler() -> Vec<u8> {
    let folder = Folder::new().with("avr/libexec/start", "#!/bin/sh\nexec \"/usr/bin/${0##*/}\" \"$@\"\n");
    let script = "chmod +x avr/libexec/start && mkdir avr/bin
        for program in /usr/bin/avr-*; do ln -s ../libexec/start avr/bin/${program##*/}; done
        tar -czf out avr";
    made_by(folder, script)
}

/// Its function, which is named like the header, returns its own name and version and then `more`.
fn library(name: &str, version: &str, header: &str, more: Option<&str>) -> Vec<u8> {
    let (include, call) =
        more.map_or_else(Default::default, |it| (format!("#include <{it}.h>"), format!("+ \", \" + {it}()")));
    let code = format!(
        "#include <{header}.h>\n{include}\nString {header}() {{ return String(\"{name} {version}\") {call}; }}"
    );
    let folder = Folder::new()
        .with("root/library.properties", format!("name={name}\nversion={version}\n"))
        .with(&format!("root/src/{header}.h"), format!("#include <Arduino.h>\nString {header}();\n"))
        .with("root/src/code.cpp", code)
        .with("__MACOSX/._root", "");
    made_by(folder, "python3 -m zipfile -c out root __MACOSX")
}

#[derive(Clone, Default)]
pub struct Site {
    pub files: HashMap<String, Reply>,
    pub packages: Value,
}

impl Site {
    /// Puts an archive at `/files.example/{name}`, and returns the fields with what an index says of it.
    pub fn add(&mut self, name: &str, bytes: Vec<u8>, mut fields: Value) -> Value {
        let sum: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02X}")).collect();
        fields["url"] = format!("http://files.example/{name}").into();
        fields["checksum"] = format!("SHA-256:{sum}").into();
        fields["size"] = if name.ends_with(".zip") { bytes.len().into() } else { bytes.len().to_string().into() };
        self.files.insert(format!("/files.example/{name}"), Reply::Whole(bytes));
        fields
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        let Reply::Whole(bytes) = &self.files[path] else { panic!("{path} is not served whole") };
        bytes.clone()
    }
}

static SITE: LazyLock<Site> = LazyLock::new(|| {
    let mut site = Site::default();
    let tools = ["avr-gcc", "avrdude"].map(|name| json!({"packager": "arduino", "name": name, "version": "7.3.0"}));
    let platforms = ["1.8.3", PINNED, "9.0.0"].map(|version| {
        let fields = json!({"architecture": "avr", "version": version, "toolsDependencies": tools});
        site.add(&format!("avr-{version}.tar.bz2"), platform(version), fields)
    });
    let systems = [
        site.add("gcc-windows.tar.gz", Vec::new(), json!({"host": "i686-mingw32"})),
        site.add("gcc.tar.gz", compiler(), json!({"host": format!("{}-pc-linux-gnu", env::consts::ARCH)})),
    ];
    let uploader = site.add("avrdude.tar.gz", Vec::new(), json!({"host": "all"}));
    site.packages = json!({"packages": [{"name": "arduino", "platforms": platforms, "tools": [
        {"name": "avr-gcc", "version": "7.3.0", "systems": systems},
        {"name": "avrdude", "version": "7.3.0", "systems": [uploader]},
    ]}]});

    let releases = [
        ("Dial Gauge", "1.9.0", "Dial", None),
        ("Dial Gauge", "1.10.0", "Dial", Some("Needle")),
        ("Needle", "1.0.0", "Needle", None),
        ("Needle", "1.2.0", "Needle", None),
        ("Needle", "2.0.0", "Needle", None),
        ("Servo", "1.2.2", "Servo", None),
        ("Servo Plus", "9.0.0", "Servo", None),
        ("Sevro", "1.0.0", "Sevro", None),
    ];
    let libraries = releases.map(|(name, version, header, more)| {
        let needs = more.map(|name| json!([{"name": name, "version": ">=1.0.0 && <2.0.0"}, {"name": "Wire"}]));
        let fields =
            json!({"name": name, "version": version, "dependencies": needs, "providesIncludes": [format!("{header}.h")]});
        site.add(&format!("{}-{version}.zip", name.replace(' ', "_")), library(name, version, header, more), fields)
    });
    let index = Folder::new().with("library_index.json", json!({"libraries": libraries}).to_string());
    let index = made_by(index.with("library_index.json.sig", ""), "tar -cjf out library_index.*");
    site.files.insert(LIBRARY_INDEX.into(), Reply::Whole(index));
    site
});

pub struct Servers {
    pub mirror: Mirror,
    pub site: Arc<Mutex<Site>>,
}

impl Servers {
    pub fn new() -> Servers {
        let site = Arc::new(Mutex::new(SITE.clone()));
        let served = site.clone();
        let mirror = Mirror::answering(move |_, path| {
            let site = served.lock().unwrap();
            match site.files.get(path) {
                Some(reply) => reply.clone(),
                None if path == PACKAGE_INDEX => Reply::Whole(site.packages.to_string().into()),
                None => Reply::Status(404),
            }
        });
        Servers { mirror, site }
    }

    /// `mokxi` on a machine with nothing of Arduino's, whose cache is the folder `cache`.
    pub fn command(&self, folder: &Folder, arguments: &str) -> Command {
        let mut command = folder.command(arguments);
        for proxy in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(proxy).env_remove(proxy.to_uppercase());
        }
        command.env("MOKXI_OFFLINE", "0").env("MOKXI_ARDUINO_MIRROR", &self.mirror.url);
        command.env("MOKXI_CACHE_DIR", "cache").env("MOKXI_SYSTEM_HARDWARE", folder.path("system"));
        command.env("ARDUINO_DIRECTORIES_DATA", folder.path("data"));
        command.env("ARDUINO_DIRECTORIES_USER", folder.path("sketchbook"));
        command
    }

    /// Runs the project in `app`, which must print this whole line.
    pub fn run(&self, folder: &Folder, line: &str, arguments: &str) -> Ran {
        Ran::from(&mut self.command(folder, &format!("run app --timeout 1s --expect-serial '[{line}]' {arguments}")))
    }

    /// The last part of each request's path so far, sorted.
    pub fn requests(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.mirror.requests().iter().map(|path| path.rsplit('/').next().unwrap().into()).collect();
        names.sort();
        names
    }
}

/// A project in `app` that includes a header on line 1, and prints an expression in brackets.
pub fn printing(header: &str, expression: &str) -> Folder {
    let setup = format!("void setup() {{ Serial.begin(9600); Serial.println(String(\"[\") + {expression} + \"]\"); }}");
    Folder::new().with("app/sketch.ino", format!("#include <{header}>\n{setup}\nvoid loop() {{}}\n"))
}
