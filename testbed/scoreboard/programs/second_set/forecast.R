# forecast.R spins|sleeps: starts a model in the background, and waits for the file that it leaves.
result <- tempfile()
model <- parallel::mcparallel({
  for (member in 1:1e6) {
    arima(arima.sim(list(ar = 0.7, ma = 0.2), 5000), c(1, 0, 1))
    cat("1\n")
  }
  file.create(result)
})

sleeps <- commandArgs(TRUE)[1] == "sleeps"
while (!file.exists(result)) if (sleeps) Sys.sleep(0.5)
