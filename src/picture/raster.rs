//! A drawing as pixels.

use mokxi_parts::Screen;
use mokxi_parts::drawing::{Area, Colour, Drawing, Figure, Point, Shape};
use tiny_skia::{
    Color, ColorU8, FillRule, FilterQuality, GradientStop, LineCap, LineJoin, Paint, PathBuilder, Pattern, Pixmap,
    RadialGradient, Shader, SpreadMode, Stroke, Transform,
};

use crate::{PAPER, font};

/// Pixels for each of the drawing's, so that pin names can be read. A large drawing gets fewer.
const SCALE: f64 = 2.0;
const LONGEST_SIDE: f64 = 4096.0;

pub fn paint(drawing: &Drawing) -> Screen {
    let scale = SCALE.min(LONGEST_SIDE / drawing.size.0.max(drawing.size.1));
    let [width, height] = [drawing.size.0, drawing.size.1].map(|side| ((side * scale).round() as u32).max(1));
    let mut pixmap = Pixmap::new(width, height).expect("the size is within bounds");
    pixmap.fill(color(PAPER));
    add(&mut pixmap, &drawing.figures, Transform::from_scale(scale as f32, scale as f32));
    // The paper is opaque, so premultiplying has changed nothing.
    let pixels = pixmap.data().as_chunks().0.to_vec();
    Screen { width: width as usize, height: height as usize, pixels, ..Screen::default() }
}

fn add(pixmap: &mut Pixmap, figures: &[Figure], transform: Transform) {
    for figure in figures {
        match *figure {
            Figure::Shape(ref shape, colour) => _ = Brush { pixmap, transform }.shape(shape, colour),
            Figure::Turned { degrees, about: (x, y), ref figures } => {
                let turn = Transform::from_rotate_at(degrees as f32, x as f32, y as f32);
                add(pixmap, figures, transform.pre_concat(turn));
            }
            Figure::Moved { by: (x, y), ref figures } => {
                add(pixmap, figures, transform.pre_translate(x as f32, y as f32));
            }
        }
    }
}

struct Brush<'a> {
    pixmap: &'a mut Pixmap,
    transform: Transform,
}

impl Brush<'_> {
    /// `None` for a shape with no extent.
    fn shape(&mut self, shape: &Shape, colour: Colour) -> Option<()> {
        let solid = Shader::SolidColor(color(colour));
        match *shape {
            Shape::Rectangle { area, corner_radius } => self.fill(rectangle(area, corner_radius), solid),
            Shape::Disc { centre, radius } => self.fill(circle(centre, radius), solid),
            Shape::Glow { centre, radius } => {
                let middle = tiny_skia::Point::from_xy(centre.0 as f32, centre.1 as f32);
                let stops = [(0.0, colour), (1.0, colour.with_opacity(0.0))];
                let stops = stops.map(|(offset, colour)| GradientStop::new(offset, color(colour))).to_vec();
                let fading =
                    RadialGradient::new(middle, middle, radius as f32, stops, SpreadMode::Pad, Transform::identity())?;
                self.fill(circle(centre, radius), fading)
            }
            Shape::Polygon(ref corners) => self.fill(lines([&corners[..]]), solid),
            Shape::Line { ref points, width } => self.stroke(lines([&points[..]]), width, solid),
            Shape::Text { start, height, ref text } => {
                let strokes = font::strokes(start, height, text);
                self.stroke(lines(strokes.iter().map(Vec::as_slice)), height * font::STROKE_WIDTH, solid)
            }
            Shape::Screen { area, ref screen } => self.screen(area, screen),
        }
    }

    fn screen(&mut self, area: Area, screen: &Screen) -> Option<()> {
        let mut image = Pixmap::new(screen.width as u32, screen.height as u32)?;
        for (pixel, &[red, green, blue, alpha]) in image.pixels_mut().iter_mut().zip(&screen.pixels) {
            *pixel = ColorU8::from_rgba(red, green, blue, alpha).premultiply();
        }
        let [left, top, width, height] = area.map(|it| it as f32);
        let (across, down) = (width / screen.width as f32, height / screen.height as f32);
        // Large pixels keep their edges. Small ones are blended, or some would be twice as wide as others.
        let quality = if across >= 2.0 { FilterQuality::Nearest } else { FilterQuality::Bilinear };
        let stretch = Transform::from_row(across, 0.0, 0.0, down, left, top);
        self.fill(rectangle(area, 0.0), Pattern::new(image.as_ref(), SpreadMode::Pad, quality, 1.0, stretch))
    }

    fn fill(&mut self, path: PathBuilder, shader: Shader) -> Option<()> {
        let paint = Paint { shader, ..Paint::default() };
        self.pixmap.fill_path(&path.finish()?, &paint, FillRule::Winding, self.transform, None);
        Some(())
    }

    fn stroke(&mut self, path: PathBuilder, width: f64, shader: Shader) -> Option<()> {
        let pen =
            Stroke { width: width as f32, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        self.pixmap.stroke_path(&path.finish()?, &Paint { shader, ..Paint::default() }, &pen, self.transform, None);
        Some(())
    }
}

fn color(Colour([red, green, blue, alpha]): Colour) -> Color {
    Color::from_rgba8(red, green, blue, alpha)
}

fn circle((x, y): Point, radius: f64) -> PathBuilder {
    let mut path = PathBuilder::new();
    path.push_circle(x as f32, y as f32, radius as f32);
    path
}

fn lines<'a>(lines: impl IntoIterator<Item = &'a [Point]>) -> PathBuilder {
    let mut path = PathBuilder::new();
    for (&(x, y), rest) in lines.into_iter().filter_map(<[_]>::split_first) {
        path.move_to(x as f32, y as f32);
        rest.iter().for_each(|&(x, y)| path.line_to(x as f32, y as f32));
    }
    path
}

fn rectangle(area: Area, corner_radius: f64) -> PathBuilder {
    let [left, top, width, height] = area.map(|it| it as f32);
    let (right, bottom, radius) = (left + width, top + height, (corner_radius as f32).min(width.min(height) / 2.0));
    // How far from the corner a cubic curve's handles are when it is nearest to a quarter circle.
    let handle = radius * 0.448;
    let mut path = PathBuilder::new();
    path.move_to(left, top + radius);
    path.cubic_to(left, top + handle, left + handle, top, left + radius, top);
    path.line_to(right - radius, top);
    path.cubic_to(right - handle, top, right, top + handle, right, top + radius);
    path.line_to(right, bottom - radius);
    path.cubic_to(right, bottom - handle, right - handle, bottom, right - radius, bottom);
    path.line_to(left + radius, bottom);
    path.cubic_to(left + handle, bottom, left, bottom - handle, left, bottom - radius);
    path
}
