# newton.jl: threads find which root Newton's method reaches, and write neighbouring results.
function root(start)
    z = start
    for _ in 1:400
        z -= (z^3 - 1) / (3z^2)
    end
    angle(z)
end

function main()
    starts = randn(ComplexF64, 20_000)
    roots = zeros(length(starts))
    while true
        Threads.@threads for i in eachindex(starts)
            roots[i] = root(starts[i])
        end
        print("1\n")
        flush(stdout)
    end
end

main()
