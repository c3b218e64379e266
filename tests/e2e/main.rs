//! Tests of the real binary. They are one executable, because each more would be linked separately.

mod action;
mod arduino_mirror;
mod command_line;
mod downloads;
mod example;
mod generated;
mod github_api;
mod install;
mod links;
mod mirror;
mod mokxi_projects;
mod npm;
mod projects;
mod release;
mod reports;
mod scenario_files;
mod several_boards;
mod steps;
mod suites;
mod support;
mod velxio_projects;
mod verdicts;
mod wokwi_cli;
mod workflows;
