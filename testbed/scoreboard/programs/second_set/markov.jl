# markov.jl: Julia's own BLAS raises transition matrices to a power.
using LinearAlgebra

function main()
    BLAS.set_num_threads(1)
    step, power, next = rand(500, 500), rand(500, 500), zeros(500, 500)
    step ./= sum(step, dims = 2)
    while true
        mul!(next, power, step)
        power, next = next, power
        print("1\n")
        flush(stdout)
    end
end

main()
