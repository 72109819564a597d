package main
import ("context";"os";"strings";"hostcheck/checks";"hostcheck/internal/engine";"hostcheck/internal/export")
func main(){ for _,a:=range os.Args[1:]{ c,f,_:=strings.Cut(a,"/")
 r,err:=engine.Demo(context.Background(),engine.Target{Contract:c,Options:checks.DefaultOptions()},f); if err!=nil{panic(err)}
 for _,k:=range []string{"html","markdown","junit"}{p,err:=export.File(k,r); if err!=nil{panic(err)}; os.WriteFile("/tmp/views/gen/"+f+"."+k,p.Data,0o644)}}}
