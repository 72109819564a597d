import {launchChromium} from "../e2e/support.js";
const b=await launchChromium();
for (const a of process.argv.slice(2)){ const [f,w,theme,open]=a.split(":");
 const p=await b.newPage({viewport:{width:+w,height:800},colorScheme:theme||"light"});
 await p.goto("file:///tmp/views/gen/"+f+".html");
 if(open) await p.evaluate(o=>{for(const d of document.querySelectorAll("[data-hv-panel]")) d.open=o.split(",").includes(d.dataset.hvPanel); const e=document.querySelectorAll(".hv-entry")[4]; if(e)e.open=true},open);
 console.log(a,await p.evaluate(()=>document.documentElement.scrollWidth));
 await p.screenshot({path:`/tmp/views/${f}-${w}${open?"-o":""}.png`,fullPage:true}); await p.close();}
await b.close();
