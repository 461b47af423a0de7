# lorenz.jl: Julia compiles a generic integrator for three types, and then its threads use it.
function trajectory(state::NTuple{3,T}, steps) where {T}
    slope((x, y, z)) = (10 * (y - x), x * (28 - z) - y, x * y - 8z / 3)
    h = T(0.001)
    for _ in 1:steps
        state = state .+ h .* slope(state .+ h / 2 .* slope(state))
    end
    state
end

for T in (Float32, Float64, BigFloat)
    println(stderr, trajectory(T.((1, 1, 1)), 1000))
end
Threads.@threads for member in 1:Threads.nthreads()
    while all(isfinite, trajectory((rand(), rand(), rand()), 2_000_000))
        print("1\n")
        flush(stdout)
    end
end
