cebag_library(report
  SOURCES authors_tables.cpp comparison.cpp csv_tables.cpp curves.cpp groups.cpp latex.cpp
          methods.cpp plot.cpp published.cpp report.cpp risk_plots.cpp risk_tables.cpp scores.cpp
          sheet.cpp strata.cpp text_table.cpp wording.cpp
  PUBLIC cebag_risk PRIVATE cebag_runs Qt6::Core)
