// parsimony N: N threads score the sites of an alignment on a tree, by a small recursive function.
enum Tree {
    Leaf(usize),
    Fork(Box<Tree>, Box<Tree>),
}

fn grow(first: usize, leaves: usize) -> Tree {
    let left = leaves / 3 + 1;
    match leaves {
        1 => Tree::Leaf(first),
        _ => Tree::Fork(Box::new(grow(first, left)), Box::new(grow(first + left, leaves - left))),
    }
}

fn fitch(tree: &Tree, site: &[u8]) -> (u8, u32) {
    match tree {
        Tree::Leaf(taxon) => (site[*taxon], 0),
        Tree::Fork(left, right) => {
            let ((a, here), (b, there)) = (fitch(left, site), fitch(right, site));
            if a & b == 0 { (a | b, here + there + 1) } else { (a & b, here + there) }
        }
    }
}

fn main() {
    let threads: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let alignment: Vec<u8> = (0..4_000_000u64).map(|i| 1 << (i * i / 7919 % 4)).collect();
    let tree = grow(0, 200);
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| loop {
                let score: u32 = alignment.chunks(200).map(|site| fitch(&tree, site).1).sum();
                println!("{}", score.min(1));
            });
        }
    });
}
