# Prints the test RMSE of the workshop's bagging, forest and boosting, averaged over seeds.
# Usage: Rscript ensembles_vs_r.R TABLE.csv RESPONSE SEEDS
suppressMessages({library(ipred); library(randomForest); library(xgboost)})
args <- commandArgs(TRUE)
rows <- read.csv(args[1], stringsAsFactors = TRUE)
held <- as.logical(rows$is_test)
rows$is_test <- NULL
form <- reformulate(".", args[2])
train <- rows[!held, ]; test <- rows[held, ]
x <- model.matrix(form, rows)[, -1]
y <- rows[[args[2]]]
errors <- sapply(seq_len(as.integer(args[3])), function(seed) {
  set.seed(seed)
  settings <- list(eta = 0.05, max_depth = 5, subsample = 0.8, colsample_bytree = 0.8, nthread = 1, seed = seed)
  guesses <- list(
    predict(bagging(form, train, nbagg = 50), test),
    predict(randomForest(form, train, ntree = 300, mtry = floor(sqrt(ncol(train) - 1))), test),
    predict(xgb.train(settings, xgb.DMatrix(x[!held, ], label = y[!held]), nrounds = 300), x[held, ])
  )
  sapply(guesses, function(guess) sqrt(mean((y[held] - guess)^2)))
})
cat(rowMeans(errors))
