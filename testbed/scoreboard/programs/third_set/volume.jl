# volume.jl atomic|own: threads estimate a ball's volume, and count hits in one Atomic or alone.
using Base.Threads

is_inside() = rand()^2 + rand()^2 + rand()^2 < 1

function count_together(darts)
    hits = Atomic{Int}(0)
    @threads for _ in 1:darts
        is_inside() && atomic_add!(hits, 1)
    end
    hits[]
end

function count_alone(darts)
    tasks = [@spawn count(_ -> is_inside(), 1:darts÷nthreads()) for _ in 1:nthreads()]
    sum(fetch, tasks)
end

while true
    (ARGS[1] == "atomic" ? count_together : count_alone)(10^7) > 0 && print("1\n")
    flush(stdout)
end
