// exposures N: for 21 s, N threads smooth each exposure, and then one briefly takes its median.
use std::time::Instant;

const SIDE: usize = 1500;

fn smooth(image: &[f32], row: usize, into: &mut [f32]) {
    for (column, pixel) in into.iter_mut().enumerate() {
        for y in row.saturating_sub(12)..SIDE.min(row + 13) {
            for x in column.saturating_sub(12)..SIDE.min(column + 13) {
                let (down, across) = (y as f32 - row as f32, x as f32 - column as f32);
                *pixel += image[y * SIDE + x] / (1.0 + down * down + across * across);
            }
        }
    }
}

fn main() {
    let threads: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let (start, share) = (Instant::now(), SIDE.div_ceil(threads));
    while start.elapsed().as_secs() < 21 {
        let image: Vec<f32> = (0..SIDE * SIDE).map(|i| (i * i % 1009) as f32).collect();
        let mut smoothed = vec![0.0; SIDE * SIDE];
        std::thread::scope(|scope| {
            for (part, rows) in smoothed.chunks_mut(share * SIDE).enumerate() {
                let image = &image;
                scope.spawn(move || {
                    for (row, into) in rows.chunks_mut(SIDE).enumerate() {
                        smooth(image, part * share + row, into);
                    }
                });
            }
        });
        let sky = *smoothed.select_nth_unstable_by(SIDE * SIDE / 2, f32::total_cmp).1;
        println!("{}", sky.is_finite() as u8);
    }
}
