package engine

var simContracts []Contract
