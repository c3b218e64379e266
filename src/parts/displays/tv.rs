//! A black and white PAL television, with its picture and its sync on separate wires.

use mokxi_circuit::{Context, Device, PinId, Time};

use super::graphic::{BLACK, WHITE, count_lit, lit};
use crate::drawing::{Canvas, Colour, PITCH, Side};
use crate::{PartType, Pin, Probe, Screen, Values};

pub static PART: PartType = PartType {
    title: "PAL TV",
    description: "A black and white picture of 768×576 pixels. `SYNC` falls to begin a line, and stays low for 20 µs \
        or more to begin a field. `IN` is high for white. Each field's lines 23 to 310 show, from 10.5 to 62.5 µs, \
        and fields take turns at the even and odd rows. It goes black 100 ms after the last field began. There was \
        no screenshot of Wokwi's to check against, so the picture may lie a few pixels from where it does there.",
    type_names: &["wokwi-tv"],
    pins: &[Pin::new(&["IN"]), Pin::new(&["SYNC"]), Pin::ground(&["GND"])],
    probes: &[lit(768 * 576), Probe::new("fields", Values::number(0.0..=f64::INFINITY, ""), "how many have begun")],
    screen: Some(|circuit, device| circuit.device::<Tv>(device).screen(circuit.now())),
    draw,
    build: |part| {
        let [video, sync] = part.pins(["IN", "SYNC"]);
        Ok(Some(part.circuit.device(Tv { video, sync, beam: Beam::default() }, &[video, sync])))
    },
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    canvas.board(300.0, 250.0, Colour::hex(0x6b4a32));
    canvas.panel([8.0, 8.0, 284.0, 216.0], Colour::PLASTIC);
    canvas.show([14.0, 14.0, 272.0, 204.0], canvas.screen());
    for x in [250.0, 275.0] {
        canvas.knob((x, 236.0), 7.0, Colour::METAL);
    }
    canvas.header(Side::Bottom, (150.0 - PITCH, 245.0), &["IN", "SYNC", "GND"]);
}

const WIDTH: usize = 768;
const HEIGHT: usize = 576;
const BLANK_LINES: usize = 22;
const PICTURE_START: Time = Time::from_nanos(10_500);
const PIXEL: Time = Time(Time::from_micros(52).0 / WIDTH as u64);
const FIELD_PULSE: Time = Time::from_micros(20);
/// Pulses around a field's start come at half lines too.
const SHORTEST_LINE: Time = Time::from_micros(48);
const PERSISTENCE: Time = Time::from_millis(100);

/// A bit for each pixel that differs from the one to its left, so that an edge costs one write.
type Changes = [u64; WIDTH / 64];

#[derive(Clone)]
struct Tv {
    video: PinId,
    sync: PinId,
    beam: Beam,
}

#[derive(Clone, Default)]
struct Beam {
    is_white: bool,
    /// When `SYNC` fell, if it has been high and is low now.
    pulse_start: Option<Time>,
    sync_is_high: bool,
    is_between_fields: bool,
    fields: u64,
    field_start: Time,
    line: usize,
    line_start: Time,
    changes: Changes,
    /// Empty until the first field.
    rows: Vec<Changes>,
}

impl Beam {
    /// Puts the present line on the glass, and moves to the next.
    fn finish_line(&mut self) {
        let changes = std::mem::take(&mut self.changes);
        let row = self.line.checked_sub(BLANK_LINES).map(|line| 2 * line + (self.fields % 2) as usize);
        if let Some(row) = row.and_then(|row| self.rows.get_mut(row)) {
            *row = changes;
        }
        self.line = (self.line + 1).min(HEIGHT);
    }

    fn sync_fell(&mut self, now: Time) {
        self.pulse_start = Some(now);
        if now - self.line_start >= SHORTEST_LINE {
            self.finish_line();
            (self.line_start, self.changes[0]) = (now, self.is_white.into());
        }
    }

    fn sync_rose(&mut self, now: Time) {
        let Some(start) = self.pulse_start.take() else { return };
        let is_broad = now - start >= FIELD_PULSE;
        if is_broad && !self.is_between_fields {
            while self.line < BLANK_LINES + HEIGHT / 2 {
                self.finish_line();
            }
            self.rows.resize(HEIGHT, Changes::default());
            (self.fields, self.field_start, self.line, self.line_start) = (self.fields + 1, start, 0, start);
        }
        self.is_between_fields = is_broad;
    }
}

impl Tv {
    fn screen(&self, now: Time) -> Screen {
        let mut screen = Screen::from_fn(WIDTH, HEIGHT, |_, _| BLACK);
        if now - self.beam.field_start < PERSISTENCE {
            for (pixels, changes) in screen.pixels.chunks_mut(WIDTH).zip(&self.beam.rows) {
                let mut is_white = false;
                for (x, pixel) in pixels.iter_mut().enumerate() {
                    is_white ^= changes[x / 64] >> (x % 64) & 1 == 1;
                    *pixel = if is_white { WHITE } else { BLACK };
                }
            }
        }
        screen
    }
}

impl Device for Tv {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let (beam, is_white, sync) = (&mut self.beam, circuit.is_high(self.video), circuit.is_high(self.sync));
        match (std::mem::replace(&mut beam.sync_is_high, sync), sync) {
            (true, false) => beam.sync_fell(circuit.now),
            (false, true) => beam.sync_rose(circuit.now),
            _ => {}
        }
        let x = (circuit.now - beam.line_start - PICTURE_START).0 / PIXEL.0;
        if std::mem::replace(&mut beam.is_white, is_white) != is_white && x < WIDTH as u64 {
            beam.changes[x as usize / 64] ^= 1 << (x % 64);
        }
    }

    fn read(&self, probe: &str, now: Time) -> f64 {
        match probe {
            "lit" => count_lit(&self.screen(now)),
            "fields" => self.beam.fields as f64,
            _ => unreachable!(),
        }
    }
}
