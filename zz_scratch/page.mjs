import {launchChromium} from "../e2e/support.js";
import * as s from "../e2e/page-support.js";
const b=await launchChromium(), site=await s.serveStatic();
for (const a of process.argv.slice(2)){ const [f,w,theme,what]=a.split(":");
 const p=await s.openPage(b,site.url+(f=="ref"?"/checks.html":""),{viewport:{width:+w,height:1100},colorScheme:theme||"light",wait:f!="ref"}); p.setDefaultTimeout(20000);
 const path=`/tmp/views/p-${a.replace(/\W/g,"_")}.png`;
 if(f=="ref"){await p.screenshot({path});continue}
 const [x,c]=f.split("@"); if(x=="six") await s.paste(p,JSON.stringify({ok:true,family:"f",camera_profile:"alpamayo-6cam",capabilities:{observation:{frameHistoryOffsetsS:[-1.5,-1,-.5,-.1],planAdoptDelayS:{first:0,later:.2}}}})); else await s.runDemo(p,x,c);
 if(what=="bytes"){await p.getByRole("button",{name:"Show bytes"}).first().click({timeout:3000}).catch(()=>{}); await p.locator("[data-hv-in=exchanges]").first().click(); await p.waitForTimeout(800);
  await p.locator("[data-hv-panel]").evaluateAll(a=>{for(const d of a) d.open=["bytes","exchanges"].includes(d.dataset.hvPanel)})}
 await p.waitForTimeout(500);
 await p.locator(".hv").first().screenshot({path}); await p.close();}
await b.close();
