# growth.jl eval|argument: sweeps a growth model, whose rate is built into new code or passed to it.
function integrate(slope)
    size = 0.01
    for _ in 1:200_000
        size += 1e-4 * slope(size)
    end
    size
end

function main(mode)
    while true
        rate = rand()
        if mode == "eval"
            Base.invokelatest(integrate, eval(:(size -> $rate * size * (1 - size))))
        else
            integrate(size -> rate * size * (1 - size))
        end > 0 && print("1\n")
        flush(stdout)
    end
end

main(ARGS[1])
