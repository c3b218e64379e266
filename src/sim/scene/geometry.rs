//! Upright boxes around points and figures.

use mokxi_parts::drawing::{Figure, Point, Shape, text_width};

#[derive(Clone, Copy)]
pub struct Bounds {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Bounds {
    /// With no points, the origin.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Bounds {
        let mut points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite());
        let (x, y) = points.next().unwrap_or_default();
        points.fold(Bounds { left: x, top: y, right: x, bottom: y }, |so_far, (x, y)| Bounds {
            left: so_far.left.min(x),
            top: so_far.top.min(y),
            right: so_far.right.max(x),
            bottom: so_far.bottom.max(y),
        })
    }

    pub fn of_figures(figures: &[Figure]) -> Bounds {
        Bounds::around(figures.iter().flat_map(extremes))
    }

    pub fn corners(self) -> [Point; 4] {
        [(self.left, self.top), (self.right, self.top), (self.right, self.bottom), (self.left, self.bottom)]
    }

    pub fn size(self) -> Point {
        (self.right - self.left, self.bottom - self.top)
    }

    pub fn grown(self, by: f64) -> Bounds {
        Bounds { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }
}

fn extremes(figure: &Figure) -> Vec<Point> {
    let corners = |figures: &[Figure]| match figures.iter().flat_map(extremes).collect::<Vec<_>>() {
        none if none.is_empty() => none,
        points => Bounds::around(points).corners().to_vec(),
    };
    match *figure {
        Figure::Turned { degrees, about, ref figures } => {
            corners(figures).into_iter().map(|corner| turned(corner, degrees, about)).collect()
        }
        Figure::Moved { by, ref figures } => corners(figures).into_iter().map(|(x, y)| (x + by.0, y + by.1)).collect(),
        Figure::Shape(ref shape, _) => match *shape {
            Shape::Rectangle { area: [x, y, width, height], .. }
            | Shape::Screen { area: [x, y, width, height], .. } => {
                vec![(x, y), (x + width, y + height)]
            }
            Shape::Disc { centre: (x, y), radius } => vec![(x - radius, y - radius), (x + radius, y + radius)],
            // A picture keeps its size when a light comes on.
            Shape::Glow { .. } => Vec::new(),
            Shape::Polygon(ref points) | Shape::Line { ref points, .. } => points.clone(),
            Shape::Text { start: (x, y), height, ref text } => {
                vec![(x, y - height / 2.0), (x + text_width(text, height), y + height / 2.0)]
            }
        },
    }
}

/// Clockwise.
pub fn turned((x, y): Point, degrees: f64, about: Point) -> Point {
    let ((sine, cosine), x, y) = (degrees.to_radians().sin_cos(), x - about.0, y - about.1);
    (about.0 + x * cosine - y * sine, about.1 + x * sine + y * cosine)
}
