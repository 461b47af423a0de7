# kinship.R relate|rank: makes a genomic relationship matrix, or ranks each marker's values.
markers <- matrix(rnorm(500 * 1000), 500)
relate <- function() tcrossprod(markers) / ncol(markers)
rank_markers <- function() apply(markers, 2, rank) %*% rep(1, ncol(markers))

step <- if (commandArgs(TRUE)[1] == "relate") relate else rank_markers
repeat {
  step()
  cat("1\n")
}
