# composition.jl rows|own: threads count the bases of reads, each in its row of one small matrix.
using Base.Threads

function count_bases!(base_counts, row, bases, qualities)
    for i in eachindex(bases)
        if qualities[i] >= 20
            base_counts[row, bases[i]] += 1
        end
    end
end

function main(mode)
    bases, qualities = rand(0x1:0x4, 4_000_000), rand(UInt8(19):UInt8(40), 4_000_000)
    base_counts = zeros(Int, nthreads(), 4)
    @threads for row in 1:nthreads()
        counts = mode == "rows" ? base_counts : zeros(Int, nthreads(), 64)
        while true
            count_bases!(counts, row, bases, qualities)
            print("1\n")
            flush(stdout)
        end
    end
end

main(ARGS[1])
