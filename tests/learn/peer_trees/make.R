# Writes the trees that Weka's J48 and rpart grow on the samples, each with its defaults.
# With Debian's weka (3.6.14) and r-cran-rpart (4.1.19), from the project's root: Rscript tests/learn/peer_trees/make.R
read_sample <- function(name) {
  rows <- read.csv(sprintf("resources/samples/%s.csv", name), na.strings = "", stringsAsFactors = TRUE)
  rows[names(rows) != "Day"]
}

keep <- function(lines, name, target, peer) {
  writeLines(trimws(lines, "right"), sprintf("tests/learn/peer_trees/%s.%s.%s.txt", name, target, peer))
}

j48 <- function(name, target) {
  rows <- read_sample(name)
  kinds <- sapply(rows, function(it) if (is.factor(it)) sprintf("{%s}", toString(levels(it))) else "numeric")
  writeLines(c("@relation it", paste("@attribute", names(rows), kinds), "@data"), arff <- tempfile(fileext = ".arff"))
  write.table(rows, arff, append = TRUE, quote = FALSE, sep = ",", na = "?", row.names = FALSE, col.names = FALSE)
  learner <- c("-cp", "/usr/share/java/weka.jar", "weka.classifiers.trees.J48")
  said <- system2("java", c(learner, "-t", arff, "-c", match(target, names(rows)), "-no-cv"), stdout = TRUE)
  right <- sub("\\D*(\\d+).*", "Right on its own training rows: \\1", grep("^Correctly", said, value = TRUE))
  keep(c(said[grep("^J48", said):grep("^Size of", said)], right), name, target, "j48")
}

cart <- function(name, target) {
  tree <- rpart::rpart(reformulate(".", target), na.omit(read_sample(name)), xval = 0)
  keep(capture.output(print(tree)), name, target, "rpart")
}

j48("churn", "churn")
j48("penguins", "species")
j48("play-tennis", "PlayTennis")
j48("loans", "Defaulted")
cart("churn", "churn")
cart("penguins", "species")
cart("penguins", "sex")
cart("penguins", "body_mass_g")
