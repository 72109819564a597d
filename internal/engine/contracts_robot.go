package engine

var robotContracts []Contract
