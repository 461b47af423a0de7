# harvest.pl N: forks N workers that shuffle proteins, and looks for their end every 10 ms.
use strict;
use List::Util 'shuffle';
use POSIX 'WNOHANG';

$| = 1;
for (1 .. $ARGV[0]) {
    next if fork;
    my @residues = (split //, 'ACDEFGHIKLMNPQRSTVWY') x 500;
    while (1) {
        my $sites = 0;
        $sites += () = join('', shuffle @residues) =~ /N[^P][ST]/g for 1 .. 20;
        print "1\n";
    }
}
select undef, undef, undef, 0.01 while waitpid(-1, WNOHANG) >= 0;
