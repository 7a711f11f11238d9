# Writes the three real data sets that ship with the course. Run it in this folder: Rscript export.R
# It needs the R packages emdbook, mlmRev and loo.

save_csv <- function(frame, name) write.csv(frame, paste0(name, ".csv"), row.names = FALSE, quote = FALSE)

data(ReedfrogPred, package = "emdbook")
save_csv(ReedfrogPred, "reedfrogs")

data(Contraception, package = "mlmRev")
save_csv(with(Contraception, data.frame(
  woman = woman,
  district = district,
  use_contraception = as.integer(use == "Y"),
  living_children = as.integer(livch),
  age_centered = age,
  urban = as.integer(urban == "Y")
)), "bangladesh")

data(Kline, package = "loo")
save_csv(Kline, "kline")
