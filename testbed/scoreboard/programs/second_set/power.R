# power.R: Rmpi's ranks share the simulated trials of a power analysis.
library(Rmpi)
rank <- mpi.comm.rank(0)
ranks <- mpi.comm.size(0)
# Work that another process has done as well does not count.
counts <- as.integer(Sys.getenv("PMI_RANK", rank)) == rank

significant <- function(trial) {
  set.seed(trial)
  found <- replicate(100, wilcox.test(rnorm(60), rnorm(60, 0.4))$p.value < 0.05)
  if (counts) cat("1\n")
  mean(found)
}
power <- mpi.reduce(sum(sapply(seq(rank + 1, 1e5, by = ranks), significant)), comm = 0)
mpi.quit()
