# Forward selection with caret and gbm, as CAST's ffs does it: one call of train() for each candidate set.
# Usage: Rscript forward_selection.R TABLE.csv TREES SPLITS SHRINKAGE SMALLEST_GAIN
# The table has the response `y`, a `fold` column and the predictors.
suppressPackageStartupMessages({
  library(caret)
  library(gbm)
})
args <- commandArgs(TRUE)
table <- read.csv(args[1], check.names = FALSE)
y <- factor(table$y, labels = c("no", "yes"))
candidates <- setdiff(names(table), c("y", "fold"))
grid <- data.frame(n.trees = as.integer(args[2]), interaction.depth = as.integer(args[3]),
                   shrinkage = as.numeric(args[4]), n.minobsinnode = 10)
folds <- lapply(sort(unique(table$fold)), function(k) which(table$fold != k))
names(folds) <- paste0("Fold", seq_along(folds))
control <- trainControl(method = "cv", index = folds, classProbs = TRUE, summaryFunction = mnLogLoss, returnData = FALSE)

error <- function(columns) {
  train(table[columns], y, method = "gbm", metric = "logLoss", tuneGrid = grid, trControl = control,
        verbose = FALSE)$results$logLoss
}

set.seed(1)
started <- proc.time()
chosen <- character()
lowest <- Inf
tried <- 0
options <- combn(candidates, 2, simplify = FALSE)
while (length(options)) {
  errors <- vapply(options, function(added) error(c(chosen, added)), 0)
  tried <- tried + length(options)
  if (min(errors) >= (1 - as.numeric(args[5])) * lowest) break
  lowest <- min(errors)
  chosen <- c(chosen, options[[which.min(errors)]])
  options <- as.list(setdiff(candidates, chosen))
}
seconds <- sum((proc.time() - started)[1:2])
cat(jsonlite::toJSON(list(seconds = seconds, tried = tried, error = lowest, selected = chosen), auto_unbox = TRUE))
