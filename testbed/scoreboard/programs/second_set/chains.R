# chains.R N: N workers each run a Metropolis chain that is written in plain R.
workers <- as.integer(commandArgs(TRUE)[1])
heights <- rnorm(30, 170, 8)
log_posterior <- function(centre) -sum((heights - centre)^2) / 128 - (centre - 160)^2 / 800

chain <- function(worker) {
  centre <- 150
  repeat {
    jumps <- rnorm(20000)
    bars <- log(runif(20000))
    for (i in seq_along(jumps)) {
      proposed <- centre + jumps[i]
      if (bars[i] < log_posterior(proposed) - log_posterior(centre)) centre <- proposed
    }
    cat("1\n")
  }
}
parallel::mclapply(seq_len(workers), chain, mc.cores = workers)
