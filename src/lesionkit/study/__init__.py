"""The results folder: patients, lesions, visits, results and decisions, in one store."""
