// classify N: N threads look the k-mers of their reads up in one index, which none writes.
use std::collections::HashMap;

fn next(state: &mut u64) -> u64 {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    *state
}

fn classify(index: &HashMap<u32, u8>, state: &mut u64) -> [u32; 256] {
    let (mut votes, mut kmer) = ([0; 256], 0);
    for _ in 0..500_000 {
        kmer = (kmer << 2 | next(state) as u32 & 3) & 0x3f_ffff;
        if let Some(&taxon) = index.get(&kmer) {
            votes[taxon as usize] += 1;
        }
    }
    votes
}

fn main() {
    let threads: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut seed = 88172645463325252;
    let index: HashMap<_, _> =
        (0..1_000_000).map(|i| (next(&mut seed) as u32 & 0x3f_ffff, i as u8)).collect();
    std::thread::scope(|scope| {
        for mut state in 1..=threads {
            let index = &index;
            scope.spawn(move || loop {
                std::hint::black_box(classify(index, &mut state));
                println!("1");
            });
        }
    });
}
