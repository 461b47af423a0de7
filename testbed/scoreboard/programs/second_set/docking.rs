// docking try|block N: N workers score poses, and each one's collector takes them from a channel.
use std::sync::mpsc::{channel, Receiver, TryRecvError};

fn score(pose: u64) -> f64 {
    let energy = |pair| {
        let sixth = (1.0 + ((pair + pose) % 1000) as f64 / 300.0).powi(-6);
        sixth * sixth - sixth
    };
    (0..8_000_000).map(energy).sum()
}

fn collect(scores: Receiver<f64>, blocks: bool) {
    loop {
        match if blocks { Ok(scores.recv().unwrap()) } else { scores.try_recv() } {
            Ok(energy) => println!("{}", energy.is_finite() as u8),
            Err(TryRecvError::Empty) => continue,
            Err(TryRecvError::Disconnected) => return,
        }
    }
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let blocks = words[1] == "block";
    std::thread::scope(|scope| {
        for _ in 0..words[2].parse().unwrap() {
            let (sender, scores) = channel();
            scope.spawn(move || (0..).for_each(|pose| sender.send(score(pose)).unwrap()));
            scope.spawn(move || collect(scores, blocks));
        }
    });
}
