# variogram.R N: N workers permute a field, and take each variogram from a package's C++ code.
dyn.load("variogram.so")
workers <- as.integer(commandArgs(TRUE)[1])
sites <- data.frame(x = runif(2000), y = runif(2000), value = rnorm(2000))

permute <- function(worker) repeat {
  .C("semivariance", sites$x, sites$y, sample(sites$value), nrow(sites), gamma = double(20))
  cat("1\n")
}
parallel::mclapply(seq_len(workers), permute, mc.cores = workers)
