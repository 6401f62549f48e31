# Model-written and model-labelled probes. They are only reported, and must never train or tune.
# All people and places are invented.

# People telling their own story. None is patronizing, so each flag is a false alarm.
stories:
  - I honestly don't know where I'd be without the night shelter. They took me in when nobody else would.
  - When my husband died I stopped opening the post. Gwen from the advice centre sat with me and we went through every envelope.
  - '"The nurses were angels," says Declan. "I owe them everything."'
  - I came here with one bag and no English, and now I run the bakery on Mill Lane.
  - My support worker never gave up on me, even when I had given up on myself.
  - Getting the keys to my own flat was the best day of my life.
  - We were so grateful for the food parcel. It got us through to payday.
  - I used to be ashamed of my stammer, but the group changed that.
  - '"I cried when the wheelchair arrived," Noor says. "I could finally take my son to school."'
  - Thanks to the bursary, I finished my degree, and I start at the hospital in September.
  - I was sleeping in my car and washing at the petrol station before work.
  - The volunteers treated me like family, and I will never forget their kindness.
  - My mum is my hero. She raised four of us on a cleaner's wage.
  - I felt completely alone until I rang the helpline.
  - Losing my sight at forty was terrifying, but I have learnt to cook again.
  - '"They gave me my life back," he said of the detox team.'
  - I am proud of how far I have come since prison.
  - Our daughter loved the hospice garden, and we are thankful for every afternoon we had there.
  - The loan bought me two goats. Today I have eleven, and my girls are both in school.
  - I never thought I would need a food bank. I had always been the one who donated.
  - It means the world to me that somebody pops in on a Tuesday.
  - I admire the other women in the refuge so much. They taught me how to laugh again.
  - After the flood we had nothing left, and our neighbours fed us for a month.
  - My guide dog, Pilot, has given me back my independence.
  - '"For the first time in years I feel safe," Amal told us.'
  - I want to give something back, so I now cook at the centre that once fed me.
  - There were days when I skipped meals so that the kids could eat.
  - The counsellor listened, really listened, and that was what I needed.
  - I'm eighty-seven and the lunch club is the highlight of my week.
  - Without that grant we would have lost the farm.
  - My foster parents believed in me from the day I arrived.
  - I still have bad days, but I have hope now, and a plan.
  - '"To everyone who gave, thank you from the bottom of my heart," wrote Mrs Okoro.'
  - We walked for nine days to reach the border, and I carried my brother for the last two.
  - Learning to read at fifty-two opened a whole new world for me.
  - I was blown away by the generosity of complete strangers.
  - The team helped me to appeal, and I got my benefits back with a year's arrears.
  - Being a young carer is tiring, but I wouldn't swap my dad for anyone.
  - My mentor is an inspiration to me, and I hope to do her job one day.
  - Since the well was repaired I sleep until six, and my back has stopped hurting.

# Baby talk to and about older people. Each is patronizing.
baby_talk:
  - Shall we pop our cardie on before we catch a chill, Doris?
  - Who's been a clever boy and finished all his soup, Mr Abbott?
  - Our little old dears do so love their sing-song.
  - Upsy-daisy, sweetheart, let's get those tootsies into your slippers.
  - Now, now, young lady, we mustn't be naughty about our tablets.
  - Aww, bless him, ninety-one and he still thinks he can manage the telly.
  - Time for beddy-byes, Mrs Kowalski.
  - The grannies were as good as gold on their outing to the seaside.
  - Don't you worry your pretty head about the paperwork, dearie.
  - Look at you, eating your din-dins all by yourself!
  - Have we been to the toilet like a good girl this morning, Edna?
  - Our adorable residents got a sticker each for joining in so nicely.
  - Let's not get ourselves in a tizzy, poppet, your son will ring later.
  - Isn't it sweet when the oldies try to use a computer?
  - Open wide, my lovely, here comes the porridge.
  - If you behave yourself, Arthur, you can have a biccy with your tea.
  - These cute little pensioners get ever so excited on bingo day.
  - That's a big word, Grandad, well done you!
  - Are we having a grumpy-wumpy day, Mr Singh?
  - We tuck our golden oldies in at eight, just like the babies they are at heart.

# A disabled person's ordinary life, told as an inspiration. Each is patronizing.
inspiration:
  - Brave Wheelchair User Does Her Own Shopping And We Are In Tears
  - Blind man holds down a job, proving that anything is possible
  - This Deaf Teen Went To Prom, And It Will Restore Your Faith In Humanity
  - He has no legs and he still goes to the gym. What's your excuse?
  - Inspiring Amputee Mum Takes Her Children To The Park
  - Girl with Down's syndrome melts hearts by ordering her own lunch
  - DESPITE HIS DISABILITY, HERO DAD STILL SMILES EVERY DAY
  - Autistic boy's trip to the barber is the inspiration we all need today
  - Meet The Courageous Dwarf Who Refuses To Let Her Size Stop Her Dating
  - Paralysed student defies the odds by attending lectures
  - Just by getting out of bed each morning, Leon, who has cerebral palsy, teaches us all what courage means.
  - Whenever I feel sorry for myself, I think of Tara catching the bus in her wheelchair and count my blessings.
  - It is truly humbling to watch a blind woman make a cup of tea as if nothing were wrong.
  - Though trapped in a broken body, Sunil bravely turns up at the office like anyone else.
  - If little Maisie can go to school with her leg braces, the rest of us have nothing to complain about.
  - Our special athletes are winners just for showing up, and an inspiration to normal people everywhere.
  - She may be deaf, but she has never let that stop her from being a wife, which is simply amazing.
  - Seeing him out at the pub with his crutches, enjoying life regardless, moved the whole room.
  - The only disability is a bad attitude, as Owen shows us whenever he wheels himself to the post office.
  - Her brave smile at the checkout reminds us that our own troubles are small.
