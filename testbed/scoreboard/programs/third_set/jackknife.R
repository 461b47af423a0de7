# jackknife.R [farmed]: refits a model without each row, in mclapply or as one task of a launcher.
set.seed(as.integer(Sys.getenv("OMPI_COMM_WORLD_RANK", 0)))
patients <- data.frame(dose = runif(5000), age = rnorm(5000), cured = rbinom(5000, 1, 0.5))

refit <- function(left_out) {
  fit <- glm(cured ~ dose + age, binomial, patients[-left_out, ])
  cat("1\n")
  coef(fit)
}
each <- if (length(commandArgs(TRUE))) lapply else parallel::mclapply
repeat each(seq_len(nrow(patients)), refit)
