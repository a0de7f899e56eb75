find_package(SQLite3 3.37 REQUIRED)

cebag_library(database SOURCES database.cpp PUBLIC cebag_domain PRIVATE SQLite3::SQLite3)
