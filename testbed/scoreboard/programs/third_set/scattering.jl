# scattering.jl: threads compute a cluster's scattering curve, and then one saves it as text.
function intensity(atoms, q)
    sum(sinc(q * sqrt(sum(abs2, a .- b))) for a in atoms, b in atoms)
end

function main()
    atoms = [(randn(), randn(), randn()) for _ in 1:1000]
    curve = zeros(1200)
    Threads.@threads for i in eachindex(curve)
        curve[i] = intensity(atoms, 1 + i / 1000)
    end
    write("curve.txt", join(curve, "\n"))
    print("1\n")
end

main()
