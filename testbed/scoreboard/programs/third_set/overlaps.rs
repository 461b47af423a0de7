// overlaps N: threads compare sequences, and count each comparison in one atomic.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn longest_overlap(a: &[u8], b: &[u8]) -> usize {
    let shared = |start| a[start..].iter().zip(b).take_while(|(x, y)| x == y).count();
    (0..a.len()).map(shared).max().unwrap()
}

fn main() {
    let base = |i: u64| (i.wrapping_mul(i).wrapping_mul(0x9e3779b97f4a7c15) >> 62) as u8;
    let genome: Vec<u8> = (0..1 << 16).map(base).collect();
    let compared = AtomicU64::new(0);
    std::thread::scope(|scope| {
        for _ in 0..std::env::args().nth(1).unwrap().parse().unwrap() {
            scope.spawn(|| loop {
                for read in genome.windows(100).step_by(64) {
                    std::hint::black_box(longest_overlap(&genome, read));
                    if compared.fetch_add(1, Relaxed) % 100 == 0 {
                        println!("1");
                    }
                }
            });
        }
    });
}
